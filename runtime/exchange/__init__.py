"""The exchange between PCs: each daemon publishes its status and carries parcels, through the torch's store.

    a message -> a parcel in bach.db -> courier.py -> the store -> the other PC's courier.py -> its mailbox or inbox

The daemon sees only `exchange.py`. Peers and parcels are in `runtime.partners`, so that any process can address another
PC. All that is in the store is sealed by `sealing.py`.
"""

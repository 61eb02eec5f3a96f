"""The chat bridge: messages between chat services and this PC's agents.

The daemon sees only `bridge.py`. While it holds the torch (`tenure.py`), `workers.py` runs these threads:

    service -> listener.py -> inbox -> router.py -> a mailbox, a command, or responder/
    service <- sender.py <- outbox <- an answer, or a partner's mail

Inbox and outbox are `runtime.partners.deliveries`. `connectors/` has one adapter for each service, and says how to
add another.
"""

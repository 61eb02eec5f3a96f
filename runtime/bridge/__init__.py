"""The chat bridge: messages between chat services and this PC's agents.

The daemon sees only `bridge.py`. While it holds the torch (`tenure.py`), `workers.py` runs these threads:

    service -> listener.py -> inbox -> router.py -> a mailbox, commands.py, executor.py, or responder/
    service <- sender.py <- outbox <- an answer, a partner's mail, or desk_watcher.py

`meaning.py` says what a message asks for, and `routing_effects.py` does what the table then orders.
Before it is routed, a message may wait for its later parts (`gathering.py`) and its files (`fetcher.py`).

Without the torch, `standby.py` runs the router, the executor and the desk watcher. The inbox is then filled by
`relaying.py` on the holder, and `lending.py` has the holder send the outbox.

Inbox and outbox are `runtime.partners.deliveries`. `connectors/` has one adapter for each service, and says how to
add another.
"""

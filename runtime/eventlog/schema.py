"""The steps that make bach.db, in order. Each is in the `tables.py` of the package that uses its tables.

A step's name is stored once it has run, so a released step is never edited, renamed or moved in this list.

The file may be a database that BACH uses, so steps only add: they alter none of BACH's tables, put
no trigger on them and leave `user_version` alone.
"""

from runtime.bridge.tables import v1_bridge, v2_steering
from runtime.eventlog.database import Schema
from runtime.eventlog.tables import v1_event_log, v2_event_indexes, v2_instance_indexes
from runtime.locks.tables import v2_locks
from runtime.partners.tables import v1_partners, v2_exchange, v2_mail_routes, v2_receipts, v2_unread_mail
from runtime.workspace.tables import v1_agents, v2_automatic_presence, v2_hook_calls, v2_known_files

SCHEMA = Schema(
    "bach-coord",
    (
        v1_event_log,
        v1_partners,
        v1_bridge,
        v1_agents,
        v2_unread_mail,
        v2_locks,
        v2_mail_routes,
        v2_known_files,
        v2_hook_calls,
        v2_automatic_presence,
        v2_steering,
        v2_exchange,
        v2_event_indexes,
        v2_instance_indexes,
        v2_receipts,
    ),
)

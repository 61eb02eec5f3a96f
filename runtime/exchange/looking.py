"""One look into the store by a command, with no daemon and no database."""

from contextlib import closing

from runtime.config.settings import Settings
from runtime.exchange.choice import open_store
from runtime.exchange.sealed_store import SealedStore
from runtime.exchange.sealing import Seal
from runtime.exchange.store import STATUS_LIMIT, writer_of_status
from runtime.partners.addresses import pc_word
from runtime.partners.peer_status import PeerStatus
from runtime.torch.store import StoreUnusable


def names_in_store(settings: Settings, store: str) -> list[str]:
    """The PCs that have published a status with the same secret."""
    with closing(open_store(settings, store)) as plain:
        sealed = SealedStore(plain, Seal(settings.shared_secret))
        try:
            entries = sealed.entries()
        except StoreUnusable:  # the first claim makes the folder
            return []
        statuses = [sealed.open(entry, STATUS_LIMIT) for entry in entries if writer_of_status(entry.name)]
    return sorted({pc_word(PeerStatus.from_json(each.decode()).pc) for each in statuses if each})

"""Makes the store agree with this PC's database, one round at a time.

A round depends on no earlier one. It compares what the store holds with what the database says, so a kill at any point
is made good by the next: a missing or damaged parcel is written again, and a delivered one is removed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from runtime.bridge.choices import Choices
from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.lending import Lending
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.memory import BridgeMemory
from runtime.bridge.relaying import take_relayed
from runtime.eventlog.engine import Engine
from runtime.exchange.own_status import OwnStatus
from runtime.exchange.sealed_store import SealedStore
from runtime.exchange.store import (
    PARCEL_LIMIT,
    STATUS_LIMIT,
    Entry,
    ParcelName,
    parcel_name,
    read_parcel_name,
    status_name,
    writer_of_status,
)
from runtime.exchange.torch_role import TorchRole
from runtime.exchange.wrapping import Unwrapped, store_files, unwrap, wrap
from runtime.partners.parcels import Parcel, Parcels
from runtime.partners.peer_status import PeerStatus
from runtime.partners.peers import Peer, Peers
from runtime.partners.remote_mail import RemoteMail
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.torch.store import StoreUnreachable
from statemachines.parcel import Kind

WINDOW = 200
"""So many parcels to one PC are in the store at a time, so that a PC that is away for long slows down no look."""


class Courier:
    """Reads the other PCs' statuses and parcels, and writes this one's.

    `torch_role` tells whether the daemon holds the torch now. `on_arrival` hears that inbox or outbox may have grown.
    """

    def __init__(
        self,
        engine: Engine,
        store: SealedStore,
        own_id: str,
        config: BridgeConfig,
        torch_role: Callable[[], TorchRole],
        on_arrival: Callable[[], None],
    ) -> None:
        self.id = own_id
        self.agents = LocalAgents(engine)
        self.troubles: list[str] = []
        """Those of the last round. They may pass by themselves."""
        self._engine = engine
        self._store = store
        self._expiry = engine.settings.torch_expiry_seconds
        self._torch_role = torch_role
        self._on_arrival = on_arrival
        self._peers = Peers(engine)
        self._parcels = Parcels(engine)
        self._lending = Lending(engine, self.agents.mail)
        self._remote_mail = RemoteMail(engine, self.agents.mail)
        self._status = OwnStatus(engine, self.agents, config, own_id)
        self._done: set[Entry] = set()
        """Statuses that have been heard, and this PC's parcels that were found sound."""
        self._waiting_after: dict[str, str | None] = {}
        """For the parcels that have come early, so that they are not read in every round."""
        self._memory = BridgeMemory(engine.database)
        self._inbox_id = self._memory.recall_inbox_id()
        self._has_twin = False

    @property
    def is_beat_due(self) -> bool:
        return self._status.is_beat_due

    def run_round(self, entries: list[Entry]) -> None:
        self.troubles = []
        if self._memory.recall_inbox_id() != self._inbox_id:
            raise DatabaseUnavailable(f"The database {self._engine.settings.database} has been replaced.")
        if self.is_beat_due:
            self._store.try_all_again()
        self._done.intersection_update(entries)
        parcels = [(entry, name) for entry in entries if (name := read_parcel_name(entry.name))]
        self._hear_statuses(entries)
        received = self._receive([(entry, name) for entry, name in parcels if name.recipient == self.id])
        for peer in self._peers.known():
            self._peers.look_at(peer)
        self._peers.retire_replaced(self._parcels.pass_on)
        torch_role = self._torch_role()
        if self._lending.look(torch_role.tenure, holds_torch=torch_role.epoch is not None):
            self._on_arrival()
        undelivered = [self._parcels.undelivered(peer.id, WINDOW) for peer in self._peers.known()]
        oldest = {each[0].peer: each[0].id for each in undelivered if each}
        # The status goes first: it tells of the agent that writes, and of the request that a parcel offers.
        if status := self._status.due(torch_role, received, oldest):
            self._store.write(status_name(self.id), status.as_json().encode())
            self._status.note_written(status)
        own = {entry.name: entry for entry, name in parcels if name.sender == self.id}
        self._send([parcel for each in undelivered for parcel in each], own)
        for peer in self._peers.gone():
            self._clear_up_after(peer, entries, parcels)
        self._note_troubles()

    def sign_off(self) -> None:
        """For an installation whose database is gone: the other PCs are to turn to the one that follows it."""
        if last := self._status.last:
            stopped = PeerStatus(last.id, last.pc, last.run, last.serial + 1, last.written, is_stopped=True)
            self._store.write(status_name(self.id), stopped.as_json().encode())

    def _hear_statuses(self, entries: list[Entry]) -> None:
        for entry in entries:
            writer = writer_of_status(entry.name)
            if writer is None or entry in self._done or (content := self._store.open(entry, STATUS_LIMIT)) is None:
                continue
            with self._holding_up_no_other(entry):
                status = PeerStatus.from_json(content.decode())
                if writer == self.id:
                    self._look_for_twin(status)
                else:
                    self._hear(status)
                self._done.add(entry)

    def _hear(self, status: PeerStatus) -> None:
        with self._engine.database:
            if self._peers.hear(status) and (peer := self._peers.get(status.id)):
                self._parcels.confirm(peer)
                Choices(self._engine.database).adopt(Cursors.merged([status.choices]))

    def _look_for_twin(self, status: PeerStatus) -> None:
        """A home that was copied to a PC of the same name writes the same entries."""
        last = self._status.last
        if last and status.run != last.run and status.serial > last.serial:
            self._has_twin = True

    def _receive(self, parcels: list[tuple[Entry, ParcelName]]) -> list[str]:
        """Unpacks those whose turn has come. Returns the ids of all that this PC has."""
        received = []
        waiting_before, self._waiting_after = self._waiting_after, {}
        for entry, name in parcels:
            if not self._parcels.has_received(name.id) and (sender := self._peers.get(name.sender)):
                after = waiting_before.get(entry.name)
                if self._parcels.would_receive(name.id, sender, after, self.id):
                    with self._holding_up_no_other(entry):
                        self._open_and_receive(entry, name, sender)
                else:
                    self._waiting_after[entry.name] = after
            if self._parcels.has_received(name.id):
                received.append(name.id)
        return received

    def _open_and_receive(self, entry: Entry, name: ParcelName, sender: Peer) -> None:
        if (content := self._store.open(entry, PARCEL_LIMIT)) is None:
            return
        parcel = unwrap(content)
        self._waiting_after[entry.name] = parcel.after
        if self._parcels.would_receive(name.id, sender, parcel.after, self.id):
            paths = store_files(self._engine.settings, name.id, parcel.files)
            self._parcels.receive(
                name.id, parcel.kind, sender, parcel.after, self.id, lambda: self._unpack(sender, parcel, paths)
            )
            self._on_arrival()

    def _unpack(self, sender: Peer, parcel: Unwrapped, paths: list[str]) -> None:
        match Kind(parcel.kind):
            case Kind.MAIL:
                self._remote_mail.post(sender, parcel.content)
            case Kind.FROM_CHAT:
                take_relayed(self._engine, parcel.content, paths)
            case Kind.TO_CHAT:
                self._lending.borrow(sender, parcel.content, paths, self._torch_role().tenure)
            case Kind.OUTCOME:
                self._lending.hear_outcome(parcel.content)

    def _send(self, undelivered: list[Parcel], in_store: dict[str, Entry]) -> None:
        wanted = {parcel_name(self.id, parcel): parcel for parcel in undelivered}
        for name, parcel in wanted.items():
            if not self._is_sound(in_store.get(name)) and (found := self._parcels.content_of(parcel)):
                self._store.write(name, wrap(parcel, *found))
        self._store.remove([name for name in in_store if name not in wanted])

    def _clear_up_after(self, gone: Peer, entries: list[Entry], parcels: list[tuple[Entry, ParcelName]]) -> None:
        """Removes what a PC that is gone has left in the store. Should it come back, it writes that again.

        Its status stays while any parcel is from it or for it, since another PC needs that to settle the parcel.
        """
        its_parcels = [(entry, name) for entry, name in parcels if gone.id in (name.sender, name.recipient)]
        if its_parcels:
            for_this_pc = [(entry, name) for entry, name in its_parcels if name.recipient == self.id]
            self._store.remove([entry.name for entry, name in for_this_pc if self._parcels.has_received(name.id)])
        else:
            heard = [entry for entry in entries if entry in self._done]
            self._store.remove([entry.name for entry in heard if entry.name == status_name(gone.id)])

    def _is_sound(self, entry: Entry | None) -> bool:
        if entry and entry not in self._done and self._store.open(entry, PARCEL_LIMIT) is not None:
            self._done.add(entry)
        return entry in self._done

    @contextmanager
    def _holding_up_no_other(self, entry: Entry) -> Iterator[None]:
        """An entry that cannot be acted on stays unconfirmed, and is tried again."""
        try:
            yield
        except (StoreUnreachable, DatabaseUnavailable):
            raise
        except BachError as error:
            self.troubles.append(f"{error.cause} {error.remedy}")
        except (ValueError, LookupError, TypeError) as error:
            self.troubles.append(
                f"{entry.name} in the store cannot be acted on: {repr(error)[:100]}. "
                "Upgrade bach on every PC, or report this if they are alike."
            )

    def _note_troubles(self) -> None:
        if self._has_twin:
            self.troubles.append(
                "Another daemon has this PC's name and a copy of its database, so both get its mail. "
                "Give one of them another pc_name, and restart both."
            )
        if unreadable := self._store.unreadable_names(self._engine.clock.monotonic(), self._expiry):
            self.troubles.append(
                f"{unreadable[0]} in the store is damaged, or not sealed with this PC's shared_secret. "
                "Give every PC the same one with bach pc invite and join, or delete it if its PC is gone."
            )

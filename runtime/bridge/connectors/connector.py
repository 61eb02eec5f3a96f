"""What every connector offers.

The bridge polls, stores the batch, and only then acknowledges it. A batch that was not acknowledged must
come again, unless `reading_consumes`. One thread polls and acknowledges, while others send, download and show typing.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

from runtime.bridge.connectors.formatted import Formatted, Span
from runtime.bridge.connectors.utf16 import units
from runtime.config.connectors import ConnectorOptions
from runtime.system.chat_parts import Attachment, Button, Quote
from runtime.system.errors import BachError

POSSIBLE_REPEAT = "[possible repeat] "
"""Goes before a text whose last try had an unknown outcome."""
WAIT_LIMIT = 86400.0
"""The longest wait that a service may ask for, in seconds."""
ANY_NUMBER = 2**31
"""The `edit_limit` of a service that sets none."""


class ConnectorError(BachError):
    """A call to a chat service has failed.

    `lasting`: trying again will not help. `unknown`: the call may have taken effect all the same. `retry_after`: the
    seconds that the service has asked to wait.
    """

    def __init__(
        self, cause: str, remedy: str = "", *, lasting: bool = False, unknown: bool = False, retry_after: float = 0
    ) -> None:
        super().__init__(cause, remedy)
        self.lasting = lasting
        self.unknown = unknown
        self.retry_after = retry_after


@dataclass(frozen=True)
class Incoming:
    """A message that a poll has brought."""

    key: str
    """The same on every PC and at every reading, and different for every other message of this service."""
    chat: str
    """A forum's topic is a chat of its own."""
    reference: str
    """What `send` needs to answer this very message. For a pressed button, that of the message which has it."""
    sender_ids: tuple[str, ...]
    """Any of them on the allow list admits the sender. The first is shown."""
    text: str | None
    """Also a file's caption, or the command of a pressed button. None if there is neither."""
    sent_at: float | None = None
    files: tuple[Attachment, ...] = ()
    quote: Quote | None = None
    is_forwarded: bool = False
    """Its text and files are someone else's."""
    may_continue: bool = False
    """The service may have split what its sender wrote, as with a long paste or an album, and this is not the end."""
    album: str | None = None
    """The same for the messages of one album."""


@dataclass(frozen=True)
class Batch:
    """What one poll has brought."""

    messages: Sequence[Incoming] = ()
    """Oldest first, from anyone. Messages that were reported before may be among them."""
    marks: Mapping[str, int] = field(default_factory=dict)
    """Where a later poll, on any PC, may begin once this batch is stored. Of two marks the higher counts."""
    skipped: str | None = None
    """A sentence for the status, if something could not be read as a message."""


@dataclass(frozen=True)
class Upload:
    """A file that goes to a chat."""

    path: str
    name: str
    """What the chat calls it."""


@dataclass(frozen=True)
class Outgoing:
    """One message to a chat, or one part of a long one, as `Connector.send` is given it."""

    chat: str
    text: str
    key: str
    """At most 25 characters, and the same each time that this text is tried."""
    reference: str | None = None
    """The `Incoming.reference` of the message that is being answered."""
    spans: tuple[Span, ...] = ()
    buttons: tuple[Button, ...] = ()
    """A service without buttons leaves them out, so the text must say what to write instead."""
    file: Upload | None = None
    """The text is then its caption, and may be empty."""
    replaces: str | None = None
    """What `send` has returned for an earlier message, or for its last edit. Its text and buttons give way to these."""


class Connector(ABC):
    """The adapter for one chat service. A call that fails raises `ConnectorError`."""

    text_limit: int
    """The longest text of one `send`, as `size` counts it."""
    reading_consumes = False
    """The service forgets a message as it hands it over."""
    poll_waits = False
    """A poll returns when a message arrives or `poll_seconds` have passed, so no pause need follow it."""
    answers_in_place = False
    """An answer shows only at the message that it refers to."""
    caption_limit = 0
    """As `text_limit`, for the text beside a file."""
    edit_limit = 0
    """How often a message can be replaced."""

    def __init__(self, options: ConnectorOptions) -> None:
        self.options = options
        self.on_overdue: Callable[[str], None] = lambda _: None
        """Hears a sentence for the status while a poll is overdue and cannot be given up."""
        self.is_wanted: Callable[[], bool] = lambda: True
        """A subscription ends itself once this says no. Asked from any thread."""
        self.is_awaiting_parts = False
        """The rest of a split message may follow, so a poll that waits is to wait only for a second."""

    @property
    def is_subscribed(self) -> bool:
        """Messages are taken between polls too. Polls must go on until this is false, or those are lost."""
        return False

    @abstractmethod
    def check(self) -> str:
        """Proves the token and the settings without reading or sending a message. Returns the account's name."""

    @abstractmethod
    def poll(self, marks: Mapping[str, int]) -> Batch:
        """Fetches what has come. `marks` are those of earlier batches, from whichever PC read them."""

    def acknowledge(self, batch: Batch) -> None:  # noqa: B027
        """Tells the service that the batch is stored, if it needs to be told."""

    @abstractmethod
    def send(self, message: Outgoing) -> str | None:
        """Sends a message that notifies nobody by a mention, and previews no link. If its styles are refused, plain.

        Returns the `Quote.reference` that a reply to it will have, if the service has replies.
        """

    def download(self, file: Attachment, into: BinaryIO, limit: int) -> None:
        """Writes a file that a poll has brought. One of more than `limit` bytes is a lasting error.

        An `OSError` of `into` passes through, since the caller knows the disk.
        """
        raise ConnectorError(f"{self.options.name} has no files.", lasting=True)

    def presses(self, chat: str, reference: str, buttons: Sequence[Button]) -> Sequence[Incoming]:
        """Who has pressed these buttons of a sent message, for a service whose polls do not bring that.

        If their order is not known, the presses of later buttons come first: the last is the cautious one.
        """
        return ()

    def show_typing(self, chat: str) -> None:  # noqa: B027
        """Shows for a few seconds that an answer is being written, if the service can."""

    @classmethod
    def size_of(cls, text: Formatted) -> int:
        """As `size`, with whatever the styles add to it."""
        return cls.size(text.text)

    @staticmethod
    def size(text: str) -> int:
        """The length of a text as the service counts it. Most count UTF-16 units."""
        return units(text)

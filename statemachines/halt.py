"""The halt: one instance for each conversation that its user has stopped from the chat.

No client can be interrupted from outside, so a halt takes effect at the agent's next tool call. It lasts until its
user speaks to the agent again. Otherwise another agent's mail would set it going.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a halt can stand. The table below says what each means."""

    CLEAR = auto()
    PENDING = auto()
    HALTED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    HALT_ASKED = auto()
    TOOL_CALLED = auto()
    USER_SPOKE = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    STOP_AGENT = auto()
    TELL_CHAT = auto()


def spoke_later(message: int | None, halted_by: int) -> bool:
    """It is no message from the chat that the `/stop` has overtaken."""
    return message is None or message > halted_by


HALT = Machine(
    "halt",
    "Whether the chat has stopped one conversation.",
    main_paths=(
        MainPath(
            "The person writes `/stop NAME`. The agent's next tool call is refused, and the chat is told. Their next "
            "prompt or message lets it work again.",
            steps=(
                (Trigger.HALT_ASKED, State.PENDING),
                (Trigger.TOOL_CALLED, State.HALTED),
                (Trigger.USER_SPOKE, State.CLEAR),
            ),
        ),
    ),
    states=(
        StateInfo(State.CLEAR, "The agent may work."),
        StateInfo(State.PENDING, "It is to stop, and has not called a tool since."),
        StateInfo(State.HALTED, "It has been stopped."),
    ),
    edges=(
        Edge(State.CLEAR, Trigger.HALT_ASKED, State.PENDING),
        # Each is recorded, so that no message which the latest has overtaken lifts the halt.
        *(Edge(s, Trigger.HALT_ASKED, s) for s in (State.PENDING, State.HALTED)),
        Edge(State.PENDING, Trigger.TOOL_CALLED, State.HALTED, then=(Effect.STOP_AGENT, Effect.TELL_CHAT)),
        Edge(State.HALTED, Trigger.TOOL_CALLED, State.HALTED, then=(Effect.STOP_AGENT,)),
        *(Edge(s, Trigger.USER_SPOKE, State.CLEAR, when=spoke_later) for s in (State.PENDING, State.HALTED)),
    ),
    triggers={
        Trigger.HALT_ASKED: "`/stop NAME` has come from a chat.",
        Trigger.TOOL_CALLED: "A hook has seen the agent, or a subagent of it, call a tool.",
        Trigger.USER_SPOKE: "Its user has sent it a prompt or a message.",
    },
    finished=Finished(also_in=(State.CLEAR,)),
    keeps=("partner", "delivery"),
    may_come_late={
        Trigger.TOOL_CALLED: "Nobody has stopped it.",
        Trigger.USER_SPOKE: "Nobody has stopped it.",
    },
)

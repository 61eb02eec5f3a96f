"""Operations with which an agent's hooks let the chat steer it: permission requests, and halts.

None of them answers a request. Only the bridge does that, for a message from a chat.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.halts import Halts
from runtime.partners.request import Request
from runtime.workspace import conversations
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines import conversation, permission

if TYPE_CHECKING:
    from runtime.partners.permissions import ToolCall


def is_halted(workspace: Workspace, request: Request) -> bool:
    """Reports a tool call, and says whether the chat has stopped the caller, or the agent whose subagent it is."""
    drivers = Drivers(workspace, request)
    family = _own_and_parents(drivers, request)
    halts = Halts(_engine_of(drivers, family))
    return any(halts.stops_call(each.name) for each in family)


def is_to_stop(workspace: Workspace, request: Request) -> bool:
    """As `is_halted`, at a moment that is no tool call. It records nothing."""
    drivers = Drivers(workspace, request)
    halts = Halts(drivers.engine)
    return any(halts.is_in_force(each.name) for each in _own_and_parents(drivers, request))


def open_request(
    workspace: Workspace, request: Request, call: ToolCall, hook: str, holds_prompt: bool, mark: str = ""
) -> str | None:
    """Returns the id for `look_at_request`, or None if the chat is not to be asked.

    `hook` is the waiting process. `mark` is what `end_calls` will know the call by.
    """
    from runtime.config.steering import steering_or_off  # only a hook that waits needs these
    from runtime.partners.permissions import Permissions
    from runtime.service.runs import torch_here_since
    from runtime.workspace.remote_delays import holder_in_reach

    drivers, options = Drivers(workspace, request), steering_or_off(workspace.settings)
    if not (family := _own_and_parents(drivers, request)):
        return None
    facts = {
        "is_on": options.approvals,
        "holds_prompt": holds_prompt,
        "torch_is_here": torch_here_since(workspace.engine) is not None,
        "reaches_holder": holder_in_reach(workspace.engine) is not None,
        "partner": family[-1].context["partner"],
        "conversation": family[-1].name,
        "asker": request.caller.key,
        "mark": mark,
        "process": hook,
        "limit": options.approval_seconds,
    }
    return Permissions(_engine_of(drivers, family)).open(call, facts)


def look_at_request(workspace: Workspace, request: Request, name: str) -> str:
    """Returns its state. The hook waits in any of `permission.WAITING`, and passes on `allowed` and `denied`."""
    from runtime.partners.permissions import Permissions

    drivers = Drivers(workspace, request)
    engine = _engine_of(drivers, _own_and_parents(drivers, request))
    state = Permissions(engine).collect(name).state
    if state in (permission.State.ALLOWED, permission.State.DENIED):  # no hook says so until the tool has ended
        conversations.report(workspace, request.speaking_for(engine.actor or ""), conversation.Trigger.WORK_SEEN)
    return state


def end_calls(workspace: Workspace, request: Request, mark: str | None) -> None:
    """Withdraws the request of the caller's call with this mark, which is over. Without a mark, all its calls are."""
    if "steering" in workspace.settings.sections:  # without it, a hook need not load all this
        from runtime.partners.permissions import Permissions

        drivers = Drivers(workspace, request)
        Permissions(_engine_of(drivers, _own_and_parents(drivers, request))).end_calls(request.caller.key, mark)


def _own_and_parents(drivers: Drivers, request: Request) -> list[Instance]:
    """The caller's conversation and its parent's, as far as they exist. A subagent that only reads has none."""
    callers = filter(None, (request.caller, request.caller.parent))
    return [each for caller in callers if (each := drivers.conversation_lookup.of_caller(caller.key))]


def _engine_of(drivers: Drivers, family: list[Instance]) -> Engine:
    """One whose events name the agent as who acted. These hooks have not resolved a partner, and clock nobody in."""
    return drivers.engine.acting_as(family[0].context["partner"] if family else None)

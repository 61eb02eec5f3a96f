"""Operations on conversations: where an agent works and what it is doing, as its hooks report that."""

from runtime.eventlog.engine import Instance
from runtime.partners.caller import SUBAGENT
from runtime.partners.conversations import place_facts, place_in
from runtime.partners.prompt_tasks import PromptTasks
from runtime.partners.request import Request
from runtime.system.place import Place, place_after_move, place_of
from runtime.workspace import messages
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.conversation import CONVERSATION, Effect, State, Trigger
from statemachines.core import Facts


def follow(workspace: Workspace, request: Request, started_in: str, folder: str, report_file: str | None) -> Place:
    """Notes that a hook of the caller has run in `folder`. Starts or resumes its conversation if need be."""
    drivers = Drivers(workspace, request)
    conversation = drivers.conversation_lookup.of_caller(request.caller.key)
    if conversation and conversation.context["process"] != request.caller.process:
        drivers.conversations.inspect(conversation)  # it is resumed, and its last client may have died unseen
        conversation = drivers.conversation_lookup.of_caller(request.caller.key)
    place = place_after_move(_place(conversation) if conversation else place_of(started_in), folder)
    whereabouts = {
        "partner": request.partner,
        "process": request.caller.process,
        "report_file": report_file,
        **place_facts(place),
    }
    if conversation is None:
        drivers.conversations.start(request.caller, whereabouts)
    elif _differs(conversation, whereabouts):
        drivers.conversations.report(conversation, Trigger.MOVED, whereabouts)
    else:
        drivers.conversations.beat(conversation)
    return place


def with_last_known_client(workspace: Workspace, request: Request) -> Request:
    """For a hook that finds no client above it, as when that was killed while the hook ran.

    Without a process to watch, the conversation of a dead client would count as resumed, and stay at work.
    """
    lookup, caller = Drivers(workspace, request).conversation_lookup, request.caller
    key = (caller.parent or caller).key
    known = lookup.of_caller(key) or lookup.last_of_caller(key)
    process = known.context["process"] if known else None
    parent = caller.parent._replace(process=process) if caller.parent else None
    return request._replace(process=process, caller=caller._replace(process=process, parent=parent))


def report(
    workspace: Workspace, request: Request, trigger: Trigger, observed: Facts | None = None, last_words: str = ""
) -> None:
    """Passes on what a hook has seen of the caller's activity."""
    drivers = Drivers(workspace, request)
    if conversation := drivers.conversation_lookup.of_caller(request.caller.key):
        drivers.conversations.report(conversation, trigger, observed, last_words)


def end_turn(workspace: Workspace, request: Request, last_words: str) -> None:
    report(workspace, request, Trigger.TURN_ENDED, last_words=last_words)


def break_off_turn(workspace: Workspace, request: Request, has_failed: bool) -> None:
    """`has_failed`: the model's service has ended it, and not its user."""
    report(workspace, request, Trigger.INTERRUPTED, {"has_failed": has_failed})


def note_prompt(workspace: Workspace, request: Request, prompt: str) -> None:
    """The caller's user has sent this prompt."""
    drivers = Drivers(workspace, request)
    if conversation := drivers.conversation_lookup.of_caller(request.caller.key):
        drivers.conversations.report(conversation, Trigger.PROMPTED)
        PromptTasks(workspace.settings).keep(conversation.name, prompt)


def beat(workspace: Workspace, request: Request) -> None:
    drivers = Drivers(workspace, request)
    if conversation := drivers.conversation_lookup.of_caller(request.caller.key):
        drivers.conversations.beat(conversation)


def inspect(workspace: Workspace, request: Request) -> State:
    """Records what has become of the caller's conversation since its last hook, and returns its state."""
    drivers = Drivers(workspace, request)
    if (conversation := drivers.conversation_lookup.of_caller(request.caller.key)) is None:
        return State.ENDED
    drivers.conversations.inspect(conversation)
    return State(drivers.engine.instance(CONVERSATION, conversation.name).state)


def sweep(workspace: Workspace, request: Request) -> None:
    """As `inspect`, for all conversations."""
    Drivers(workspace, request).conversations.sweep()


def cleared_caller(workspace: Workspace, request: Request) -> str | None:
    """For a session that `/clear` has begun: the key of the caller that it replaces."""
    last = Drivers(workspace, request).conversations.last_in_process(request.caller)
    return last.context["caller"] if last else None


def restart_ended(workspace: Workspace, request: Request) -> str | None:
    """Gives a new caller the conversation that has ended last in its process. Returns the name that this had."""
    last = Drivers(workspace, request).conversations.restart_ended(request.caller)
    return last.context["partner"] if last else None


def take_over(workspace: Workspace, request: Request, cleared: str) -> None:
    """Hands the conversation of the `cleared` caller to the request's."""
    if conversation := Drivers(workspace, request).conversation_lookup.of_caller(cleared):
        _as_its_partner(workspace, request, conversation).conversations.report(
            conversation, Trigger.CLEARED, {"caller": request.caller.key}
        )


def close_family(workspace: Workspace, request: Request) -> None:
    """Ends the caller's conversation, and those of its subagents."""
    close_subagents(workspace, request)
    if conversation := Drivers(workspace, request).conversation_lookup.of_caller(request.caller.key):
        _close(_as_its_partner(workspace, request, conversation), conversation)


def close_subagents(workspace: Workspace, request: Request) -> None:
    for conversation in Drivers(workspace, request).conversation_lookup.all_live():
        if conversation.context["caller"].startswith(request.caller.key + SUBAGENT):
            _close(_as_its_partner(workspace, request, conversation), conversation)


def place_of_caller(workspace: Workspace, request: Request) -> Place | None:
    """None unless its hooks run."""
    conversation = Drivers(workspace, request).conversation_lookup.of_caller(request.caller.key)
    return _place(conversation) if conversation else None


def client_processes(workspace: Workspace, request: Request) -> list[str]:
    """Those of all live conversations."""
    return [each.context["process"] for each in Drivers(workspace, request).conversation_lookup.all_live()]


def is_to_be_woken(workspace: Workspace, request: Request) -> bool:
    """Whether the table wakes the caller for its unread mail. A yes is recorded, and counts towards the limit."""
    drivers = Drivers(workspace, request)
    conversation = drivers.conversation_lookup.of_caller(request.caller.key)
    if conversation is None or not (mail := messages.unread_addressed(workspace, request)):
        return False
    facts = {"waiting": [mail[0].id, mail[-1].id], "from_person": any(message.from_person for message in mail)}
    return Effect.WAKE in drivers.conversations.report(conversation, Trigger.MAIL_CAME, facts)


def _as_its_partner(workspace: Workspace, request: Request, conversation: Instance) -> Drivers:
    """For a request that has no partner yet, or none any more."""
    return Drivers(workspace, request.speaking_for(conversation.context["partner"]))


def _close(drivers: Drivers, conversation: Instance) -> None:
    """A subagent's unread mail goes to its parent, which has its results."""
    drivers.conversations.report(conversation, Trigger.CLOSED)
    parent_key, is_subagent, _ = conversation.context["caller"].partition(SUBAGENT)
    if is_subagent and (parent := drivers.conversation_lookup.of_caller(parent_key)):
        drivers.mail.pass_on(conversation.name, parent.name)


def _place(conversation: Instance) -> Place:
    place = place_in(conversation.context)
    assert place
    return place


def _differs(conversation: Instance, whereabouts: Facts) -> bool:
    return any(conversation.context[name] != value for name, value in whereabouts.items())

"""Finds conversations, and tells what each is doing now. It changes nothing; `ConversationDriver` does."""

from typing import NamedTuple

from runtime.agents.clients.catalog import CLIENTS
from runtime.eventlog.engine import Engine, Instance
from runtime.partners.lookup import is_own_session
from runtime.system.place import Place
from runtime.system.processes import is_alive
from statemachines.conversation import CONVERSATION, LIVE, State, Trigger
from statemachines.core import Facts
from statemachines.partner import PARTNER


class Activity(NamedTuple):
    """What an agent is doing, and for how many seconds it has been."""

    state: State
    age: float


def place_facts(place: Place) -> Facts:
    """A place as a conversation or a partner remembers it."""
    return {
        "root": place.project,
        "is_repository": place.is_repository,
        "checkout": place.checkout,
        "branch": place.branch,
    }


def place_in(facts: Facts) -> Place | None:
    """The place that a conversation or a partner remembers. A session of release 0.1 has none."""
    if not facts.get("root"):
        return None
    return Place(facts["root"], facts["is_repository"], facts["checkout"], facts.get("branch"))


def changed_ago(facts: Facts) -> float:
    """How many seconds ago the change of state took place that these facts bring. A client's report says when."""
    age = facts.get("report_age")
    return max(0.0, age) if age is not None and age < facts["state_age"] else 0.0


class ConversationLookup:
    """Reads the instances of the conversation machine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._clock = engine.clock

    def all_live(self, **facts: str) -> list[Instance]:
        return self._engine.instances(CONVERSATION, *LIVE, **facts)

    def of_caller(self, key: str) -> Instance | None:
        return next(iter(self.all_live(caller=key)), None)

    def of_partner(self, partner: Instance) -> Instance | None:
        return self.of_caller(partner.context["owner"]) if is_own_session(partner) else None

    def last_of_caller(self, key: str) -> Instance | None:
        """Also one that has ended."""
        return next(self._engine.latest(CONVERSATION, caller=key), None)

    def observe(self, conversation: Instance) -> Facts:
        """The facts for the trigger `inspected`."""
        facts, now = conversation.context, self._clock.now()
        alive = is_alive(facts["process"])
        if alive and conversation.awake is not None:  # the time that the PC slept is no silence
            silence = self._clock.awake() - conversation.awake
        else:
            silence = now - conversation.beat
        report = None
        if alive and facts["report_file"] and facts["client"] in CLIENTS:
            report = CLIENTS[facts["client"]].read_report(facts["report_file"])
        return {
            "alive": alive,
            "silence": round(max(0.0, silence), 3),
            "state_age": round(now - facts["since"], 3),
            "report": report.activity if report else None,
            "has_failed": report is not None and report.has_failed,
            "report_age": round(now - report.at, 3) if report else None,
        }

    def activity(self, conversation: Instance) -> Activity:
        """As an inspection would leave it."""
        facts = self.observe(conversation)
        if decision := CONVERSATION.decide(conversation.state, Trigger.INSPECTED, facts):
            return Activity(decision.edge.dest, changed_ago(facts))
        return Activity(State(conversation.state), max(0.0, facts["state_age"]))

    def is_asking_since(self, name: str, since: float) -> bool:
        """Whether the conversation still waits at the question that it began to ask at that time."""
        conversation = self._engine.instance(CONVERSATION, name)
        if conversation.state != State.ASKING or conversation.context["since"] != since:
            return False
        return self.activity(conversation).state is State.ASKING

    def activity_of_holder(self, name: str) -> State | None:
        """For the lock machine. None unless the partner is a conversation whose client is known to live."""
        conversation = self.of_partner(self._engine.instance(PARTNER, name))
        if conversation is None or not is_alive(conversation.context["process"]):
            return None
        return self.activity(conversation).state

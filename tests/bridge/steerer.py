"""The replies, approvals and files of the endurance test, and what must have come of them."""

from collections import Counter

from tests.bridge.asking import Asking, desk_claude
from tests.bridge.stations import message_with, paths_in
from tests.world import sql, until

STEERING = {"approvals": True, "away_seconds": 0.01}


class Steerer:
    """Before each blow the holder's agents ask for something. The person answers in the middle of it."""

    def __init__(self, world, pcs, services):
        self.world, self.pcs = world, pcs
        self.services = [service for service in services if service.name != "homeassistant"]
        self.chat = next((service for service in services if service.name == "telegram"), None)
        self.desks = {pc: desk_claude(world, BACH_PARTNER="desk", **pc.env) for pc in pcs} if self.chat else {}
        self.rounds = []
        """(the PC that has asked, its question in each service, its request and the message that offers it)"""
        self.presses = 0

    def ask(self, pc):
        number = len(self.rounds)
        file = self.world.file("sent.txt", f"out {number}")
        for service in self.services:
            pc.send(service.name, f"question {number}?", "gemini", file)
        asking = self.chat and Asking(self.desks[pc], f"make target-{number}-")
        questions = [message_with(service, f"question {number}?") for service in self.services]
        self.rounds.append((pc, questions, asking, asking and message_with(self.chat, f"target-{number}-")))

    def answer(self):
        number, (_, questions, _, offer) = len(self.rounds) - 1, self.rounds[-1]
        for service, question in zip(self.services, questions, strict=True):
            service.say(f"reply {number}", reply_to=question)
            service.say(f"@copilot file {number}", file=("a.txt", f"in {number}".encode(), "text/plain"))
        if offer:
            self._press(offer)
            self._press(offer)

    def settle(self, pc):
        """With the torch back there: a press that another PC has had to turn down is repeated."""
        for asker, _, asking, offer in self.rounds:
            if asking and asker is pc:
                self._press(offer)
                assert asking.answer() == "allow"
                until(lambda: any(text.endswith("Allowed from the chat.") for text in self._offers(offer)))  # noqa: B023

    def count_lost(self, service):
        """Fails if anything was doubled or has gone astray."""
        if service not in self.services:
            return 0
        handled = Counter()
        for pc in self.pcs:
            for sender, to, body in pc.mail():
                kind, _, rest = body.partition("\n")[0].partition(" ")
                if sender.startswith(service.name) and kind in ("reply", "file"):
                    handled[kind, int(rest)] += 1
                    if kind == "file":
                        assert (to, paths_in(body)[0].read_text()) == ("copilot", f"in {rest}")
                    else:
                        assert to == ("gemini" if self.rounds[int(rest)][0] is pc else "user")
        assert set(handled.values()) <= {1}
        for number in range(len(self.rounds)):
            copies = [each for each in service.messages if f"question {number}?" in each.text]
            assert {each.file for each in copies} == {("sent.txt", f"out {number}".encode())}
            assert sum(not each.text.startswith("[possible") for each in copies) <= 1
        return 2 * len(self.rounds) - len(handled)

    def check_approvals(self):
        """Each press was answered by one PC, and each request allowed by one press."""
        if self.chat:
            presses = [state for pc in self.pcs for text, state in pc.deliveries("in") if text.startswith("/yes")]
            assert [state for state in presses if state != "left"] == ["answered"] * self.presses
            query = "SELECT instance FROM machine_events WHERE trigger = 'chat_answered'"
            answered = [request for pc in self.pcs for (request,) in sql(pc.database, query)]
            assert sorted(answered) == sorted(offer.first_buttons[0].split()[1] for *_, offer in self.rounds)

    def _press(self, offer):
        self.chat.press(offer, 0)
        self.presses += 1

    def _offers(self, offer):
        """With its repeats, of which the last is edited."""
        command = offer.styles[0][1]
        return [each.text for each in self.chat.messages if command in each.text]

"""500 messages on each service, with replies, approvals and files, while two PCs' daemons are killed and take over."""

import random
import threading
import time
from collections import Counter

import pytest

from tests.bridge.real_homeassistant import one_core
from tests.bridge.signal import SignalSocket
from tests.bridge.stations import SERVICES, Station
from tests.bridge.steerer import STEERING, Steerer
from tests.world import until

pytestmark = [pytest.mark.slow, pytest.mark.by_chance]
MESSAGES = 500
BLOWS, LONG_BLOWS = 8, 40
KINDS = ("kill", "kill and move", "take over", "take over and kill")


def test_no_message_is_lost_or_handled_twice(world, setting, services, long):
    endure(world, setting, [services(name) for name in SERVICES], MESSAGES, LONG_BLOWS if long else BLOWS)


def test_a_signal_subscription_loses_nothing_in_handovers(world, long):
    with SignalSocket() as signal:
        torch = f"folder:{world.root / 'torch'}"
        endure(world, torch, [signal], MESSAGES, LONG_BLOWS if long else 4, kinds=["take over"])


@one_core
@pytest.mark.timeout(1800)
def test_nor_with_the_real_home_assistant(world, real_homeassistant, long):
    """Core rewrites the whole list for each tick and answer, so 500 items take minutes."""
    endure(
        world, f"folder:{world.root / 'torch'}", [real_homeassistant], *((MESSAGES, LONG_BLOWS) if long else (40, 4))
    )


def recipient(number):
    """codex is offline, so its receipt says that."""
    return "claude" if number % 8 else "codex"


def endure(world, setting, opened, messages, blows, kinds=KINDS):
    chance = random.Random(6)
    same = {"torch": setting, "steering": STEERING, "partner_seconds": 9999}
    pcs = [Station(world, *opened, name=name, **same) for name in ("PC-A", "PC-B")]
    steerer = Steerer(world, pcs, opened)
    for pc in pcs:
        pc.bach("msg", "count", "--partner=claude")
    daemons, holder, kills = [pcs[0].start(), None], 0, 0
    pcs[0].until_listening(*opened)

    def write(numbers, steering_at):
        for number in numbers:
            if number == steering_at:
                steerer.answer()
            for service in opened:
                service.say(f"@{recipient(number)} {number // 2}")  # every text twice
            time.sleep(blows / messages)

    for blow in range(blows):
        numbers = range(messages)[blow::blows]
        writer = threading.Thread(target=write, args=(numbers, chance.choice(numbers)))
        kind, other = chance.choice(kinds), 1 - holder
        steerer.ask(pcs[holder])
        if kind.startswith("take over"):
            daemons[other] = pcs[other].launch()
        writer.start()
        time.sleep(chance.uniform(0.2, 1.0))
        if "kill" in kind:
            daemons[holder].kill()
            kills += 1
        daemons[holder].wait(60)
        holder = holder if kind == "kill" else other
        if kind.startswith("kill"):
            daemons[holder] = pcs[holder].launch()
        until(lambda: sum(len(pc.runs()) for pc in pcs) == blow + 2)  # noqa: B023
        pcs[holder].until("torch_held")
        writer.join()

    for rounds, pc in enumerate((pcs[1 - holder], pcs[holder]), 1):  # each finishes what it had accepted
        former, daemons[holder] = daemons[holder], pc.start()
        former.wait(60)
        steerer.settle(pc)
        for service in opened:
            service.say("@user end")
        until(lambda: sum(body == "end" for each in pcs for *_, body in each.mail()) == rounds * len(opened), 900)  # noqa: B023
        until(lambda: not {state for _, state in pc.deliveries("in")} & {"accepted", "fetching"})  # noqa: B023
        until(lambda: {state for _, state in pc.deliveries("out")} == {"sent"}, 900)  # noqa: B023
        pc.replay()

    everything = Counter(str(number // 2) for number in range(messages))
    for service in opened:
        mail = [each for pc in pcs for each in pc.mail() if each[0].startswith(service.name) and each[2].isdigit()]
        handled = Counter(body for _, _, body in mail)
        lost = (everything - handled).total() + steerer.count_lost(service)
        print(service.name, "lost", lost, "in", kills, "kills")
        assert handled - everything == Counter()
        assert lost <= (kills if service.name == "signal" else 0)
        answers = Counter(text.startswith("[possible") for text in service.sent if "codex is not online" in text)
        assert answers[False] <= sum(to == "codex" for _, to, _ in mail) <= answers.total()
    steerer.check_approvals()
    assert all(len(pc.mail()) > 0 for pc in pcs)

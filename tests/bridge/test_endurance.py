"""500 messages on each service, while the daemons of two PCs are killed and take the torch from each other."""

import random
import re
import threading
import time
from collections import Counter

from tests.bridge.stations import SERVICES, Station
from tests.world import until

MESSAGES = 500
BLOWS = 16


def test_no_message_is_lost_or_handled_twice(world, setting, services):
    chance, opened = random.Random(6), [services(name) for name in SERVICES]
    pcs = [Station(world, *opened, name=name, torch=setting) for name in ("PC-A", "PC-B")]
    daemons, holder, kills = [pcs[0].start(), None], 0, 0
    until(lambda: all(pcs[0].status(name)["last_poll_age"] is not None for name in SERVICES))

    def write(numbers):
        for number in numbers:
            for service in opened:
                service.say(f"@codex {number // 2}")  # every text twice
            time.sleep(0.03)

    for blow in range(BLOWS):
        writer = threading.Thread(target=write, args=(range(MESSAGES)[blow::BLOWS],))
        kind, other = chance.choice(["kill", "kill and move", "take over", "take over and kill"]), 1 - holder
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
        polls = opened[0].count("poll")
        until(lambda: opened[0].count("poll") > polls)  # noqa: B023
        writer.join()

    for pc in (pcs[1 - holder], pcs[holder]):  # each finishes what it had accepted
        pc.start()
        for service in opened:
            service.say(f"@user end of {pc.env['BACH_PC_NAME']}")
        daemons[holder].wait(60)
        until(lambda: sum(recipient == "user" for _, recipient, _ in pc.mail()) >= 1, 120)  # noqa: B023
        until(lambda: sum(to == "user" for each in pcs for _, to, _ in each.mail()) % len(opened) == 0, 120)
        until(lambda: {state for _, state in pc.deliveries("out")} == {"sent"}, 120)  # noqa: B023
        pc.replay()

    everything = Counter(str(number // 2) for number in range(MESSAGES))
    for service in opened:
        mail = [each for pc in pcs for each in pc.mail() if each[0].startswith(service.name) and each[1] == "codex"]
        handled = Counter(body for _, _, body in mail)
        lost = (everything - handled).total()
        print(service.name, "lost", lost, "in", kills, "kills")
        assert handled - everything == Counter()
        assert lost <= (kills if service.name == "signal" else 0)
        answers = Counter(
            text.startswith("[possible") for text in service.sent if re.search("codex is not online", text)
        )
        assert answers[False] <= len(mail) <= answers.total()
    assert all(len(pc.mail()) > MESSAGES / 5 for pc in pcs)

"""Rounds of moves that a seed chooses. Which of two racing moves comes first is still up to the machine."""

from tests.working_day import moves
from tests.working_day.shop import MODULES, SECTIONS

TEST_RUN_ROUNDS = 4
"""At most, since clients cut a long command off."""


def work_at_random(day, chance, rounds):
    test_runs = {}  # each with the round before which it ends
    for number in range(rounds):
        for tests in [tests for tests, end in test_runs.items() if end == number]:
            day.end_tests(tests)
            del test_runs[tests]
        testing = {tests.agent for tests in test_runs}
        free = [agent for agent in day.agents if agent not in testing]
        if chance.random() < 0.3:
            day.person_saves(chance.choice([day.main, day.main, day.side]) / f"shop/{chance.choice(MODULES)}.py")
        agent = chance.choice(free)
        if chance.random() < 0.25 and agent.name != "codex":  # its sandbox keeps it from the gates
            first = moves.sed(agent, chance.choice(MODULES)) if chance.random() < 0.5 else None
            test_runs[day.begin_tests(agent, after=first)] = number + chance.randint(1, TEST_RUN_ROUNDS)
        elif chance.random() < 0.05:
            day.race(moves.ruff_format(agent, "shop"))
        else:
            modules = chance.sample(MODULES, len(free))
            day.race(*(_any_move(chance, agent, module) for agent, module in zip(free, modules, strict=True)))
    for tests in test_runs:
        day.end_tests(tests)


def _any_move(chance, agent, module):
    path, section = f"shop/{module}.py", chance.choice(SECTIONS)
    new_path, renamed = (f"shop/new_{chance.randrange(10**9)}.py" for _ in range(2))
    make_and_rename = f"echo {moves.new_mark(agent.name)} > {new_path} && mv {new_path} {renamed}"
    weights_and_moves = [
        (8, moves.edit(agent, module, section)),
        (2, moves.create(agent, new_path)),
        (3, moves.sed(agent, module, section)),
        (1, moves.append(agent, path)),
        (1, moves.here_document(agent, new_path)),
        (1, moves.shell(agent, make_and_rename, renamed)),
        (2, moves.script(agent, module)),
        (1, moves.ruff_format(agent, path)),
        (1, moves.shell(agent, f"git commit -qm 'The {module}' -- {path}")),
    ]
    weights, choices = zip(*weights_and_moves, strict=True)
    return chance.choices(choices, weights)[0]

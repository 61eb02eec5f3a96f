"""A step of the clock makes no live process look dead, and hides none from whoever must end it."""

import sys
import textwrap

import pytest

from tests.world import WINDOWS, linux

ON_A_MAC = "from tests.system.mac import kernel\n"
HEADER = """
import os, subprocess, sys, psutil
from runtime.system.process_tree import descendants
from runtime.system.processes import identify, is_alive, parent_of
child = subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE)
"""


def printed(world, body, platform=""):
    return world.run([sys.executable, "-c", platform + HEADER + textwrap.dedent(body)]).expect(0).out.split()


@linux
@pytest.mark.parametrize("step", [-3600, 2])
def test_on_macos_an_identity_outlasts_a_step_and_not_its_process(world, step):
    body = f"""
        before = identify(child.pid)
        kernel.step = {step}
        print(is_alive(before), identify(child.pid) == before)
        child.communicate()
        print(is_alive(before))
    """
    assert printed(world, body, ON_A_MAC) == ["True", "True", "False"]


@linux
@pytest.mark.parametrize("step", [-3600, 2])
def test_on_macos_an_identity_of_release_0_1_is_dead_only_if_its_process_is(world, step):
    body = f"""
        def as_released(shift=0):
            return identify(child.pid).rpartition("/")[0] + f"/{{psutil.Process(child.pid).create_time() + shift:.2f}}"

        plain, of_an_earlier_process = as_released(), as_released(-60)
        kernel.step = {step}
        shifted = as_released()
        psutil._psosx.INIT_BOOT_TIME = kernel.boot_time()  # as in a command that starts later
        print(is_alive(plain), is_alive(shifted), is_alive(of_an_earlier_process))
        child.communicate()
        print(is_alive(shifted))
    """
    assert printed(world, body, ON_A_MAC) == ["True", "None", "False", "False"]


@linux
def test_on_macos_a_child_that_began_after_the_clock_was_set_back_is_in_the_tree(world):
    body = """
        kernel.step, kernel.started_after_step = -3600, {child.pid}
        print([each.pid for each in descendants()] == [child.pid], parent_of(child.pid) == os.getpid())
    """
    assert printed(world, body, ON_A_MAC) == ["True", "True"]


@linux
def test_on_linux_a_step_while_the_tree_is_listed_hides_no_child(world):
    body = """
        import itertools
        (known,) = descendants()
        boot_times = itertools.count(1_700_000_000, -3600)
        psutil._pslinux.boot_time = lambda: next(boot_times)
        print(descendants() == [known], known.is_running())
    """
    assert printed(world, body) == ["True", "True"]


@pytest.mark.core
@pytest.mark.skipif(not WINDOWS, reason="only Windows has consoles")
def test_on_windows_a_command_that_seems_older_than_its_shell_does_not_lead_the_console(world):
    body = """
        import os, psutil
        from runtime.system.console import console_leader
        create_time = psutil.Process.create_time
        psutil.Process.create_time = lambda process: 0 if process.pid == os.getpid() else create_time(process)
        print(console_leader())
    """
    terminal = world.terminal()
    assert int(terminal.run(sys.executable, "-c", textwrap.dedent(body)).expect(0).out) == terminal.process.pid

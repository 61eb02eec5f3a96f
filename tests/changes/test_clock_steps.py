"""Setting the clock back does not change which conversation a name means."""

import pytest

from tests.agents.hooked import Hooked
from tests.world import posix

pytestmark = posix


@pytest.mark.parametrize("ending", ["both have ended", "the older has only lost its name"])
def test_undo_takes_the_later_conversation_of_a_name_though_the_earlier_seems_newer(world, repository, ending):
    earlier = Hooked(world, "claude")
    earlier.use("Edit", "a", "earlier\n")
    if ending == "both have ended":
        earlier.event("SessionEnd", reason="other")
    else:
        world.bach("--shutdown", "--partner=claude")
    world.sql("UPDATE machine_states SET beat = beat + 3600 WHERE machine = 'conversation'")
    later = Hooked(world, "claude")
    later.use("Edit", "b", "later\n")
    if ending == "both have ended":
        later.event("SessionEnd", reason="other")
    world.bach("undo", "claude")
    assert [(world.project / name).read_text() for name in "ab"] == ["earlier\n", "b\n"]

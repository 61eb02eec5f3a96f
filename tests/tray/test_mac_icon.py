import json
import sys
from dataclasses import asdict

from tests.world import posix
from tray.view_model import View


@posix
def test_on_macos_the_icon_is_changed_on_the_main_thread_only(world):
    icon = world.spawn([sys.executable, "-m", "tests.tray.mac"])
    view = View("holding", "Holding the torch", "Torch: PC-A", [], [], [], "log", "timeline")
    print(json.dumps({"view": asdict(view)}), file=icon.stdin, flush=True)
    appearing = ["setMenu_", "setImage_", "setToolTip_", "setHidden_"]
    for name in [*appearing, "setImage_", "setToolTip_", "setMenu_"]:
        assert json.loads(icon.stdout.readline()) == ["appkit", name, True]
    assert icon.communicate() == ("", "")

"""Real Syncthing instances that share one folder, in a network namespace with only loopback."""

import shutil
import subprocess
import xml.etree.ElementTree as xml
from contextlib import contextmanager

import psutil

from tests.world import needs_linux, until

OFF = (
    "globalAnnounceEnabled",
    "localAnnounceEnabled",
    "relaysEnabled",
    "natEnabled",
    "crashReportingEnabled",
    "startBrowser",
)
OPTIONS = dict.fromkeys(OFF, "false") | {
    "urAccepted": "-1",
    "autoUpgradeIntervalH": "0",
    "stunKeepaliveStartS": "0",
    "reconnectionIntervalS": "5",
}
_IN_NAMESPACE = """
    ip link set lo up
    for home; do syncthing serve --no-browser --no-restart --home="$home" > "$home/log" & done
    wait
"""


class SyncedFolders:
    def __init__(self, world, count=2):
        namespace = ["unshare", "-rn"]
        available = (
            all(map(shutil.which, ("syncthing", "unshare", "ip")))
            and not subprocess.run([*namespace, "true"]).returncode
        )
        needs_linux(available, "Syncthing and network namespaces")
        homes = [world.root / f"syncthing{side}" for side in range(count)]
        self.folders = [world.root / f"synced{side}" for side in range(count)]
        for home, folder in zip(homes, self.folders, strict=True):
            world.run(
                [*namespace, "syncthing", "generate", f"--home={home}", "--no-default-folder", "--skip-port-probing"]
            ).expect(0)
            (folder / ".stfolder").mkdir(parents=True)
        ids = [xml.parse(home / "config.xml").find("device").get("id") for home in homes]
        for side, home in enumerate(homes):
            _configure(home / "config.xml", side, ids, self.folders[side])
        self._shell = psutil.Process(
            world.spawn([*namespace, "sh", "-c", _IN_NAMESPACE, "sh", *homes], STNOUPGRADE=1).pid
        )
        for side, folder in enumerate(self.folders):
            (folder / f"hello{side}").write_text("hello")
        until(lambda: all(len(list(folder.glob("hello*"))) == count for folder in self.folders), seconds=90)

    @contextmanager
    def paused(self):
        processes = self._shell.children(recursive=True)
        for process in processes:
            process.suspend()
        yield
        for process in processes:
            process.resume()


def _configure(path, side, ids, folder):
    tree = xml.parse(path)
    root = tree.getroot()
    for device in root.findall("device"):
        root.remove(device)
    settings = {"fsWatcherEnabled": "true", "fsWatcherDelayS": "1", "rescanIntervalS": "5"}
    shared = xml.SubElement(root, "folder", id="torch", path=str(folder), **settings)
    xml.SubElement(shared, "maxConflicts").text = "-1"
    for number, device in enumerate(ids):
        xml.SubElement(shared, "device", id=device)
        xml.SubElement(xml.SubElement(root, "device", id=device), "address").text = f"tcp://127.0.0.1:{22000 + number}"
    root.find("gui").set("enabled", "false")
    for key, value in (OPTIONS | {"listenAddress": f"tcp://127.0.0.1:{22000 + side}"}).items():
        root.find(f"options/{key}").text = value
    tree.write(path)

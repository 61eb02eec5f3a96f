import time

import psutil

from tests.daemon.pcs import PC
from tests.tray.desktop import Desktop

SECONDS = 65


def idle(world):
    """Processor time of tray, icon and daemon over one heartbeat, as a share of one core."""
    pc = PC(world, "PC-A")
    tray = psutil.Process(pc.tray(**Desktop(world).env).pid)
    pc.until("torch_held")
    time.sleep(5)
    processes = {"tray": tray} | {child.cmdline()[3]: child for child in tray.children()}
    before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
    time.sleep(SECONDS)
    shares = {name: (sum(process.cpu_times()[:2]) - before[name]) / SECONDS for name, process in processes.items()}
    return (
        f"{sum(shares.values()):.2%} of a core ({', '.join(f'{name} {share:.2%}' for name, share in shares.items())})"
    )

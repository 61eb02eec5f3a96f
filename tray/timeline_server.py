"""The process that serves the live timeline for the menu. It prints its address, and ends when its input does."""

import json
import os
import sys
import threading
from typing import NoReturn

from runtime.config.settings import load_settings
from runtime.partners.request import request_of_this_process
from runtime.system.errors import BachError
from runtime.views.timeline.address import listening
from runtime.views.timeline.server import serve


def _end_with_the_icon() -> NoReturn:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # it only reads, so there is nothing to finish


def _serve() -> None:
    """If `bach timeline --live` is running already, this only passes on its address."""
    settings = load_settings()
    with listening(settings) as listener:
        print(json.dumps({"url": listener.address.url}), flush=True)
        if listener.socket:
            threading.Thread(target=_end_with_the_icon, daemon=True).start()
            serve(settings, request_of_this_process(lambda warning: None), listener)


if __name__ == "__main__":
    try:
        _serve()
    except BachError as error:
        print(json.dumps({"trouble": error.cause}), flush=True)

"""`python -m tray`, the same as `bach tray`."""

import sys

from runtime.cli import main

if __name__ == "__main__":
    sys.exit(main(["tray", *sys.argv[1:]]))

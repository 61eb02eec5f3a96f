"""`python -m runtime.daemon`, the same as `bach bridge run`."""

import sys

from runtime.cli import main

if __name__ == "__main__":
    sys.exit(main(["bridge", "run", *sys.argv[1:]]))

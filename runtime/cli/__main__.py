"""`python -m runtime.cli`, the same as `bach`."""

import sys

from runtime.cli import main

sys.exit(main())

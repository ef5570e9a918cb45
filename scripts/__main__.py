"""`python -m doublecross.scripts`, for launchers such as torchrun that take a module."""

import sys

from doublecross.scripts.cli import main

sys.exit(main())

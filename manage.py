#!/usr/bin/env python
"""Django's own commands, and Sightline's under the same names as in `sightline`."""

import os
import sys

from screening import cli

if __name__ == "__main__":
    if sys.argv[1:2] and sys.argv[1] in cli.COMMANDS:
        cli.main()
    else:
        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "screening.config.settings")
        execute_from_command_line()

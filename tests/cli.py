"""The command line, run as a user runs it."""

import subprocess
import sys

COMMAND = [sys.executable, "-P", "-m", "lmdbench"]


def cli(*arguments, cwd, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=300, **options
    )

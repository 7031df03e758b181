"""Running a command line: its streams, its errors and its exit status."""

from __future__ import annotations

import io
import os
import sys

from memroute.frontends.cli.app import app
from memroute.frontends.cli.terminal import complain
from memroute.model.errors import MemrouteError, UsageError


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="memroute", windows_expand_args=False)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except (MemrouteError, OSError) as error:
        complain("error", str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)

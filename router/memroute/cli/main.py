"""Running a command line: its streams, its errors, and the command that does without click."""

from __future__ import annotations

import gc
import io
import os
import sys

from ..errors import MemrouteError, UsageError
from .terminal import complain


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        _dispatch(sys.argv[1:])
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except (MemrouteError, OSError) as error:
        complain("error", str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # or Python looks through every object once more as it ends


def _dispatch(arguments: list[str]) -> None:
    """Importing click takes as long as a search, so one with no options to read does without."""
    words = [word for word in arguments[1:] if word != "--json"]
    if arguments[:1] == ["search"] and words and not any(word.startswith("-") for word in words):
        from .searching import search
        from .session import Session

        search(Session(".", as_json="--json" in arguments), words)
    else:
        from .app import app

        app(arguments, prog_name="memroute", windows_expand_args=False)

"""A process that renders one user's template. It is run by path, and imports nothing of memroute.

jinja2's sandbox keeps a template from Python's objects, but not from looping for ever or filling
the memory. A process can be limited in both.

Arguments: seconds, bytes, characters. Input: the template, then one context a line, all as JSON.
"""

import contextlib
import json
import signal
import sys

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment


def limit_resources(seconds: float, memory: int) -> None:
    if sys.platform != "win32":
        import resource

        # Processor time, so that a busy machine is no fault of the template.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        with contextlib.suppress(ValueError, OSError):  # macOS has no such limit
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def main() -> None:
    seconds, memory, characters = float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    limit_resources(seconds, memory)
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    source = json.loads(sys.stdin.readline())
    template = None
    for line in sys.stdin:
        try:
            template = template or environment.from_string(source)
            text = ""
            for part in template.generate(json.loads(line)):
                text += part[:characters]
                if len(text) > characters:
                    break
            reply: dict[str, object] = {"text": text}
        except MemoryError:
            reply = {"cause": f"it needs over the limit of {memory // 10**6} MB", "line": 1}
        except Exception as error:  # a template can raise anything
            reply = {"cause": str(error)[:200], "line": getattr(error, "lineno", 1)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()

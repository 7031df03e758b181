"""Rendering a user's template, which may have come with a clone, in a process of its own."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator

from memroute.markdown.text_file import CONVERT_ADVICE, TextFile
from memroute.model import limits
from memroute.text.display import encodable

Render = Callable[[dict[str, object]], str]
_SANDBOX = os.path.join(os.path.dirname(__file__), "sandbox.py")


class TemplateError(Exception):
    """The reason why a user's template can't be used, and the line at fault."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line


@contextlib.contextmanager
def untrusted_template(path: str, characters: int) -> Iterator[Render]:
    """Yield a function that renders the template, cutting the output soon after `characters`."""
    import subprocess
    import threading

    source = _source(path)
    bounds = map(str, (limits.TEMPLATE_SECONDS, limits.TEMPLATE_MEMORY_BYTES, characters))
    process = subprocess.Popen(
        [sys.executable, "-P", _SANDBOX, *bounds],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    # Where processor time can't be limited, the clock has to do.
    seconds = limits.TEMPLATE_SECONDS * (1.5 if os.name == "nt" else 10)
    timer = threading.Timer(seconds, process.kill)

    def send(value: object) -> None:
        assert process.stdin
        with contextlib.suppress(OSError):  # its silence will tell
            process.stdin.write(json.dumps(value).encode() + b"\n")
            process.stdin.flush()

    def render(context: dict[str, object]) -> str:
        assert process.stdout
        send(context)
        line = process.stdout.readline()
        if not line.endswith(b"\n"):
            raise TemplateError(f"it ran past the limit of {limits.TEMPLATE_SECONDS:g} s")
        reply = json.loads(line)
        if "cause" in reply:
            raise TemplateError(reply["cause"], reply["line"])
        return encodable(str(reply["text"]))

    with contextlib.suppress(BrokenPipeError), process:
        timer.start()
        try:
            send(source)
            yield render
        finally:
            timer.cancel()
            process.kill()


def _source(path: str) -> str:
    try:
        with open(path, "rb") as file:
            raw = file.read(limits.TEMPLATE_BYTES + 1)
    except OSError as error:
        raise TemplateError(f"it can't be read: {error.strerror}") from None
    if len(raw) > limits.TEMPLATE_BYTES:
        raise TemplateError(f"it is over the limit of {limits.TEMPLATE_BYTES:,} bytes")
    source = TextFile(raw)
    if source.unreadable:
        raise TemplateError(f"it {source.unreadable}")
    if source.garbled:
        raise TemplateError(f"it is not UTF-8; {CONVERT_ADVICE}", min(source.garbled) + 1)
    return source.text

"""Forked workers, and a way to act between the steps of their writes."""

import json
import os
import signal
import stat
import traceback

from memroute import MemrouteError
from memroute.store import durable
from memroute.store.undo import log
from memroute.transfer.backup import daily

STEPS = ("open", "write", "fsync", "replace", "folder sync", "unlink")


class Worker:
    """Runs `job(say)` in a fork, which has its parent's imports and so starts in no time."""

    def __init__(self, job):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                job(lambda *words: os.write(writing, json.dumps(words).encode() + b"\n"))
            except BaseException:
                os.write(writing, json.dumps(["crashed", traceback.format_exc()]).encode() + b"\n")
            finally:
                os._exit(0)
        os.close(writing)
        self._pipe = os.fdopen(reading)
        self.said = []

    def listen(self):
        """Wait for its next words. False once it has ended."""
        if line := self._pipe.readline():
            self.said.append(json.loads(line))
        return bool(line)

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def finish(self):
        while self.listen():
            pass
        self._pipe.close()
        os.waitpid(self.pid, 0)
        assert not self.told("crashed"), self.told("crashed")[0]
        return self

    def told(self, kind):
        return [value for said, value in self.said if said == kind]


def attempt(change, before_step=None, setup=None):
    """Make a change in a worker, which tells each `step`, and then `done` or its `error`."""

    def job(say):
        steps = []

        def step(name):
            steps.append(name)
            say("step", name)
            if before_step:
                before_step(len(steps) - 1, name)

        if setup:
            setup()
        intercept(step)
        try:
            change(lambda warning: say("warning", warning))
            say("done", True)
        except MemrouteError as error:
            say("error", str(error))
        except KeyboardInterrupt:
            say("error", "interrupted")

    return Worker(job).finish()


def intercept(act):
    """Call `act(step)` ahead of each step of a write. For workers only: it is never undone."""
    is_aside = False

    def before(step):
        if not is_aside:
            act(step)

    def aside(function):
        """The day's backup and the undo journal are no part of the change, and only warn."""

        def call(*arguments):
            nonlocal is_aside
            is_aside = True
            function(*arguments)
            is_aside = False

        return call

    def preceded(function, step):
        def call(*arguments):
            before(step(*arguments) if callable(step) else step)
            return function(*arguments)

        return call

    class Halting:
        """Stops halfway through its bytes, as a full disk or a kill does."""

        def __init__(self, file):
            self.file = file

        def __getattr__(self, name):
            return getattr(self.file, name)

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.file.close()

        def write(self, data):
            self.file.write(data[: len(data) // 2])
            self.file.flush()
            before("write")
            self.file.write(data[len(data) // 2 :])

    def opened(path, mode):
        if mode == "rb":
            return open(path, mode)
        before("open")
        return Halting(open(path, mode))

    def sync_step(descriptor):
        return "folder sync" if stat.S_ISDIR(os.fstat(descriptor).st_mode) else "fsync"

    daily.back_up_if_due = aside(daily.back_up_if_due)
    log._record = aside(log._record)
    durable.open = opened
    os.fsync = preceded(os.fsync, sync_step)
    os.replace = preceded(os.replace, "replace")
    os.unlink = preceded(os.unlink, "unlink")

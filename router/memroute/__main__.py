"""The `memroute` command, which hands `hook` to the hook runner and all else to click."""

import gc
import sys


def main() -> None:
    gc.set_threshold(100_000)  # importing and parsing make many objects, and next to no cycles
    if sys.argv[1:2] == ["hook"]:  # before click: it is slow to import, and may exit 2
        from memroute.frontends.hooks import runner

        runner.run(sys.argv[2:])
    else:
        from memroute.frontends.cli.app import run

        run()


if __name__ == "__main__":
    main()

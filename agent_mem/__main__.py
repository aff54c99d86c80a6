"""The entry point of the `amem` program. `amem hook` has a path of its own, so that hooks start faster."""

import gc
import os
import sys

from agent_mem.own_modules import OwnModules


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Non-ASCII arguments and file names would be garbled. Only a restart can switch Python to UTF-8 mode.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A command runs for milliseconds and makes few reference cycles, so garbage collection would only slow it down.
    gc.set_threshold(100_000)
    sys.meta_path.insert(0, OwnModules)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from agent_mem.hooks import main as hook

        hook.run(sys.argv[2:])
    from agent_mem.cli.main import run

    code = run(sys.argv[1:])
    # Everything is written and closed by now. A normal interpreter shutdown would cost a tenth of a command's time.
    os._exit(code)


if __name__ == "__main__":
    main()

import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Arguments and file names in other scripts would be garbled, and only a new interpreter can change that.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A command is over in milliseconds, and collecting its few cycles would take some of them.
    gc.set_threshold(100_000)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from agent_mem.hooks import main as hook

        hook.run(sys.argv[2:])
    from agent_mem.cli.app import run

    code = run(sys.argv[1:])
    # All is written and closed by now, and taking the interpreter apart would cost a tenth of a command's time.
    os._exit(code)


if __name__ == "__main__":
    main()

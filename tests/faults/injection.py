"""One command in a forked child, in which the Nth write, rename, removal or fsync goes wrong.

SQLite writes from C, out of reach here. Random kills and a real full disk cover it. The approvals cannot be built
again, so each of their commits is a step too.
"""

import builtins
import errno
import gc
import io
import json
import os
import pkgutil
import signal
import sqlite3
import sys
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import NamedTuple

import agent_mem
from agent_mem.hooks import main as hook
from agent_mem.ops.share import auto_transfer
from agent_mem.store.local_files import APPROVALS

KILL, FULL, INTERRUPT = FAULTS = ("kill", "full disk", "Ctrl-C")
KILLED, CRASHED = 137, 70
# These two are no commands of the command line. The second is the process that a hook starts for `share.auto`.
HOOK, TRANSFER = UNATTENDED = ("hook", "transfer")


class Outcome(NamedTuple):
    code: int
    err: str
    # The calls that the command made, up to the one that went wrong.
    calls: list[str]


@cache
def import_everything():
    """So that a child starts in a millisecond."""
    for module in pkgutil.walk_packages(agent_mem.__path__, "agent_mem."):
        if not {"mcp", "graph", "semantic", "server"} & set(module.name.split(".")):
            import_module(module.name)


class Saboteur:
    def __init__(self, fault, point, report):
        self.fault, self.point, self.report, self.count = fault, point, report, 0

    def reach(self, call, do_half=lambda: None):
        self.count += 1
        if self.count <= self.point:
            self.report(call=call)
        if self.count == self.point:
            do_half()
            if self.fault == KILL:
                os._exit(KILLED)
            if self.fault == INTERRUPT:
                raise KeyboardInterrupt
        # Removing needs no room.
        if self.fault == FULL and self.count >= self.point and not call.startswith(("remove", "unlink")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def install(self):
        real_open, real_write = io.open, os.write

        def write(descriptor, data):
            data = bytes(data)
            self.reach("write", lambda: real_write(descriptor, data[: _tear(data)]))
            return real_write(descriptor, data)

        class File(io.FileIO):
            def write(self, data):
                return write(self.fileno(), data)

        def open_file(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, **options):
            if not set(mode) & set("wax+"):
                return real_open(file, mode, buffering, encoding, errors, newline, **options)
            raw = File(file, mode.replace("t", ""), **options)
            buffered = io.BufferedRandom(raw) if "+" in mode else io.BufferedWriter(raw)
            return buffered if "b" in mode else io.TextIOWrapper(buffered, encoding, errors, newline)

        builtins.open = io.open = open_file
        os.write = write
        for name in ("replace", "rename", "remove", "unlink", "fsync"):
            setattr(os, name, self._guarded(name, getattr(os, name)))
        self._guard_approvals()

    def _guard_approvals(self):
        reach, real_connect = self.reach, sqlite3.connect

        class Database(sqlite3.Connection):
            def __exit__(self, *failure):
                try:
                    if self.total_changes and not any(failure):
                        reach("commit approvals")
                except OSError:
                    full = sqlite3.OperationalError("database or disk is full")
                    full.sqlite_errorcode = sqlite3.SQLITE_FULL
                    raise full from None
                return super().__exit__(*failure)

        def connect(path, **options):
            return real_connect(path, **options | ({"factory": Database} if str(path).endswith(APPROVALS) else {}))

        sqlite3.connect = connect

    def _guarded(self, name, function):
        def guarded(*arguments, **options):
            if name == "fsync":
                self.reach(name)
            elif options or os.path.lexists(arguments[0]):
                self.reach(f"{name} {os.path.basename(os.fsdecode(arguments[-1]))}")
            return function(*arguments, **options)

        return guarded


def _tear(data):
    """Inside a character, where there is one of several bytes."""
    return next((at for at in range(len(data) // 2, len(data)) if data[at] & 0xC0 == 0x80), len(data) // 2)


def run_forked(project, arguments, stdin="", fault=None, point=sys.maxsize, prepare=lambda: None):
    import_everything()
    reader, writer = os.pipe()
    if not (child := os.fork()):
        _be_the_child(project, arguments, stdin, fault, point, prepare, writer)
    os.close(writer)
    with open(reader, "rb") as pipe:
        lines = [json.loads(line) for line in pipe]
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    calls = [line["call"] for line in lines if "call" in line]
    return Outcome(code, "".join(line.get("err", "") for line in lines), calls)


def _be_the_child(project, arguments, stdin, fault, point, prepare, writer, real_write=os.write):
    def report(**line):
        real_write(writer, json.dumps(line).encode() + b"\n")

    code = CRASHED
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(60)
        # A collection would copy every page that the child shares with its parent.
        gc.freeze()
        prepare()
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
        Saboteur(fault, point, report).install()
        if arguments[0] == TRANSFER:
            sys.argv = [*arguments, str(project.store), str(project.folder)]
            # Nobody reads this process's errors or its exit code.
            with suppress(OSError, KeyboardInterrupt):
                auto_transfer.main()
            os._exit(0)
        if arguments[0] == HOOK:
            os.chdir(project.folder)
            sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
            hook.run(list(arguments[1:]))
        code, _, err = project.run(*arguments, stdin=stdin)
        report(err=err)
    except BaseException:
        report(err=traceback.format_exc())
    finally:
        os._exit(code)

"""Has a model, or any command, judge a batch, and reads its picks."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from typing import IO, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import lenient_text, plain, without_surrogates
from agent_mem.model.entry import IMPORTANCES, NOTE_KINDS
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.text.argument_values import importance_named, kind_named
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.learn.client_judges import ARGUMENTS_FOR
from agent_mem.store.process_tree import stop_process

SECONDS = 180
# A hook starts the judge with these set, and a client would take them for its own session's.
_SESSION_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_KINDS = (*NOTE_KINDS, "pattern", "mistake")
_MAX_PICK_LENGTH = 1000
_HINT = "No message was lost: the batch still waits."


class Pick(NamedTuple):
    text: str
    kind: str
    importance: str


def picks_of(judge: str, batch: str, folder: str) -> list[Pick]:
    """Runs the judge, which is a client's name or a shell command that starts in `folder`."""
    if judge.lower() not in ARGUMENTS_FOR:
        return _parse(_run(judge, batch, folder))
    program = shutil.which(judge.lower()) or ""
    if not os.path.isabs(program):
        raise AmemError(f"The judge {judge} is not on the PATH.", _HINT)
    # In an empty folder, the client loads none of the project's rules and hooks.
    with tempfile.TemporaryDirectory(prefix="amem-judge-", ignore_cleanup_errors=True) as scratch:
        arguments = ARGUMENTS_FOR[judge.lower()](lambda *words: _run([program, *words], "", scratch), scratch)
        # A client would replace `@PATH` in a message with that file's content.
        output = _run([program, *arguments], batch.replace("@", "@\u200b"), scratch)
    return _parse(output.replace("@\u200b", "@"))


def _run(command: str | list[str], batch: str, folder: str) -> str:
    variables = {name: value for name, value in os.environ.items() if name not in _SESSION_VARIABLES}
    with tempfile.TemporaryFile() as given:
        given.write(batch.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=variables | {"AMEM_OFF": "1"},
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    try:
        assert process.stdout and process.stderr
        printed, errors = _Reader(process.stdout), _Reader(process.stderr)
        code = process.wait(SECONDS)
    except subprocess.TimeoutExpired:
        raise AmemError(f"The judge timed out after {SECONDS} s.", _HINT) from None
    finally:
        if process.returncode is None:
            stop_process(process, leads_group=True)
    output, complaint = printed.text(), errors.text()
    # A command that ends well but only complains has not judged anything.
    if code or (complaint and not output):
        last_lines = shortened(" ".join(masked((complaint or output)[-4000:]).split("\n")[-2:]), 300)
        what = f"failed with exit code {code}" if code else "printed no answer, not even {}"
        raise AmemError(f"The judge {what}: {last_lines or 'no message'}", _HINT)
    return output


class _Reader:
    """Reads a pipe in a thread, and closes it at the size limit. That ends a judge that prints without end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._data = bytearray()
        self._thread = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._thread.start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while len(self._data) <= limits.MIB and (chunk := os.read(pipe.fileno(), 65536)):
                self._data += chunk

    def text(self) -> str:
        # A child that outlives the judge can keep the pipe open.
        self._thread.join(1)
        limits.check_size("The judge's output", len(self._data), limits.MIB, _HINT)
        return plain(lenient_text(bytes(self._data))).strip()


def _parse(output: str) -> list[Pick]:
    """Reads JSON Lines. Models also like to fence them, spread them over lines or put them in a list."""
    rest = "\n".join(line for line in output.split("\n") if not line.lstrip().startswith("```")).strip()
    picks, decoder = [], json.JSONDecoder()
    while rest:
        try:
            value, end = decoder.raw_decode(rest)
            picks += [_pick(fields) for fields in (value if isinstance(value, list) else [value]) if fields != {}]
        except (ValueError, RecursionError):
            line = shortened(masked(rest[:4000]).partition("\n")[0], 120)
            raise AmemError(f'The judge must print JSON Lines with "text", but printed: {line}', _HINT) from None
        rest = rest[end:].lstrip()
    return picks


def _pick(fields: object) -> Pick:
    """An unknown kind or importance is left out. Refusing it would hold up every later batch."""
    if not isinstance(fields, dict) or not isinstance(text := fields.get("text"), str) or not text.strip():
        raise ValueError("no text")
    kind, importance = kind_named(str(fields.get("kind"))), importance_named(str(fields.get("importance")))
    return Pick(
        shortened(masked(without_surrogates(text)), _MAX_PICK_LENGTH),
        kind if kind in _KINDS else "",
        importance if importance in IMPORTANCES else "normal",
    )

"""Has a model, or any command, judge a batch, and reads its picks."""

import json
import os
import shutil
import subprocess
import tempfile
from typing import NamedTuple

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
    # These are files and not pipes, so that nothing waits for a child that outlives the judge.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as errors:
        given.write(batch.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=variables | {"AMEM_OFF": "1"},
            stdin=given,
            stdout=printed,
            stderr=errors,
            start_new_session=True,
        )
        try:
            code = process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            raise AmemError(f"The judge timed out after {SECONDS} s.", _HINT) from None
        finally:
            if process.returncode is None:
                stop_process(process, leads_group=True)
        printed.seek(0)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 4000))
        data, complaint = printed.read(limits.MIB + 1), lenient_text(errors.read()).strip()
    limits.check_size("The judge's output", len(data), limits.MIB, _HINT)
    output = plain(lenient_text(data))
    if code:
        last_lines = " ".join(masked(complaint or output[-4000:]).split("\n")[-2:])
        raise AmemError(f"The judge failed with exit code {code}: {shortened(last_lines, 300) or 'no message'}", _HINT)
    return output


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

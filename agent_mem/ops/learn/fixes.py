"""Notices that a command which failed passes after changes, and offers that to the inbox as a fix."""

import os
import re

from agent_mem.clients.events import Event
from agent_mem.index.hook_state import Failure, HookState
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.session.activity import classify_command, commands_in, without_launchers
from agent_mem.ops.session.capture import in_project
from agent_mem.ops.session.shell_words import files_edited, files_written, only_shows_text, simple_commands
from agent_mem.workspace.workspace import Workspace

_PLUMBING = frozenset(
    """. awk cd chmod cp cut diff export git mkdir mv perl printf pwd rm sed set sleep source tee test touch tr true
    which xargs""".split()  # noqa: SIM905
)
# With one of these, a command passes without doing its work.
_IDLE_OPTIONS = frozenset(("--help", "--version", "--collect-only", "--co", "--dry-run", "--list", "--listTests"))
_MAX_FILES, _MAX_EXPLANATION_LENGTH, _FEW_SENTENCES = 6, 500, 3
_CAUSE_WORDS = "cause root missing instead problem"
_PLEASANTRY = (
    r"(?i)let me know|anything else|(would|do) you (like|want)"
    r"|^((all |the )?(\d+ )?tests? (now )?(pass|are green)( now)?|done)\W*$"
)


def track_failures(workspace: Workspace, state: HookState, event: Event) -> bool:
    """Records a tool call's changes and its failure, if any. Returns whether it fixed one that memory lacks."""
    commands = simple_commands(event.command)
    failures = state.failures_of(event.session)
    if failures and (changes := _changes(workspace, event, commands)):
        state.add_changes(event.session, [change for change in changes if change])
        failures = state.failures_of(event.session)
    work = _work_in(commands)
    if not work:
        return False
    error = _error_of(workspace, event)
    if error:
        state.add_failure(event.session, _cleaned(workspace, " && ".join(map(" ".join, work)), 160), error)
    if error is not None:
        return False
    passed = [failure for failure in failures if _is_rerun(_work_in(simple_commands(failure.command)), work)]
    if not passed:
        return False
    state.drop_failures(event.session, passed)
    # A failure that went away by itself has no fix. Errors between the first and the last are mostly the agent's slips.
    fixed = [failure for failure in passed if failure.changes]
    first_and_last = [fixed[0], fixed[-1]] if len(fixed) > 1 else fixed
    return bool(fixed) and _offer_fixes(workspace, state, event.session, first_and_last)


def _changes(workspace: Workspace, event: Event, commands: list[list[str]]) -> list[str]:
    """Returns the files that the call changed, except documents, and in backticks, what it installed."""
    paths = in_project(workspace, event, (*event.edited, *files_edited(commands), *files_written(event.command)))
    paths = [path for path in paths if not path.lower().endswith((".md", ".rst"))]
    installs = [done.subject for done in commands_in(event.command, event.failed) if done.activity == "install"]
    if event.failed and len(commands) == 1:
        installs = []
    return [_cleaned(workspace, change, 120) for change in (*paths, *(f"`{command}`" for command in installs))]


def _work_in(commands: list[list[str]]) -> list[list[str]]:
    """Returns the commands whose outcome matters: the tests and builds, or else all that do more than plumbing."""
    work = [words for words in commands if not only_shows_text(words) and _program_words(words)]
    work = [words for words in work if _program_words(words)[0] not in _PLUMBING and _IDLE_OPTIONS.isdisjoint(words)]
    checks = [words for words in work if (done := classify_command(words)) and done.activity != "install"]
    return checks or work


def _program_words(words: list[str]) -> list[str]:
    """Returns the program's name and its operands, so that `python -m pytest -q` is the same as `pytest`."""
    program, *arguments = without_launchers(words) or [""]
    operands = [word.strip("\"'").removeprefix("./") for word in arguments if word[0] != "-"]
    return [program.rpartition("/")[2], *operands] if program else []


def _is_rerun(failed: list[list[str]], passed: list[list[str]]) -> bool:
    """Whether each command that failed has now passed, alone or in a wider run, as `pytest` is for one test."""

    def covers(wide: list[str], narrow: list[str]) -> bool:
        (program, *operands), (other, *narrower) = _program_words(wide), _program_words(narrow)
        is_wider = all(any(word.startswith(operand) for word in narrower) for operand in operands)
        return program == other and is_wider

    return bool(failed) and all(any(covers(wide, narrow) for wide in passed) for narrow in failed)


def _error_of(workspace: Workspace, event: Event) -> str | None:
    """Returns None if the command passed. Otherwise it returns the error's own words, of which there may be none."""
    # After a pipe or a semicolon, the exit code is that of the last command alone.
    if event.failed is False and not any(separator in event.command.strip() for separator in "|;\n"):
        return None
    from agent_mem.model.secrets.redaction import masked
    from agent_mem.model.text.error_lines import last_words, stated_error

    if not event.failed and not stated_error(event.output):
        return None
    # The output is redacted before its lines are cut, because half of a credential would not be recognised.
    output = masked(event.output if len(event.output) < 20_000 else f"{event.output[:8000]}\n{event.output[-12_000:]}")
    return _cleaned(workspace, stated_error(output) or last_words(output), 400)


def _cleaned(workspace: Workspace, text: str, length: int) -> str:
    """Returns the text as one redacted line. It may reach teammates, so it does not name the project's folder."""
    from agent_mem.model.secrets.redaction import masked

    return shortened(masked(text[:20_000]).replace(workspace.store.project + os.sep, ""), length)


def _offer_fixes(workspace: Workspace, state: HookState, session: str, failures: list[Failure]) -> bool:
    from agent_mem.model.text.error_lines import error_key
    from agent_mem.store.local.inbox_file import FIX, Item
    from agent_mem.workspace.inbox import item_id, offer

    items = [
        Item(
            id=item_id(error_key(failure.error)),
            source=FIX,
            created=workspace.now,
            text=_remedy(failure.changes),
            session=session,
            command=failure.command,
            error=failure.error,
            since=failure.time,
        )
        for failure in failures
    ]
    offered = [item.id for item in offer(workspace, items)]
    state.claim(_unexplained(session), offered)
    return bool(offered)


def _remedy(changes: list[str]) -> str:
    commands = [change for change in changes if change.startswith("`")]
    paths = [change for change in changes if change not in commands]
    more = f" and {len(paths) - _MAX_FILES} more" if paths[_MAX_FILES:] else ""
    steps = [f"changes to {', '.join(paths[:_MAX_FILES])}{more}"] if paths else []
    return f"It passed after {' and '.join((*steps, *commands[-2:]))}."


def _unexplained(session: str) -> str:
    """Returns the name of the record that lists the fixes of the session's present turn."""
    return f"{session} (fixes)"


def explain_fixes(workspace: Workspace, state: HookState, event: Event) -> None:
    """Adds the explanation in the turn's last message to the fixes that this turn made."""
    ids = state.sent_to(_unexplained(event.session))
    if event.agent or not ids:
        return
    if answer := event.read_answer():
        from agent_mem.store.local.inbox_file import changing_inbox

        with changing_inbox(workspace.store) as inbox:
            for at, item in enumerate(inbox.items):
                if item.id in ids:
                    explanation = _explanation(workspace, answer, item.wording)
                    inbox.items[at] = item._replace(text=f"{item.text} {explanation}".strip())
    state.restart(_unexplained(event.session), [])


def _explanation(workspace: Workspace, answer: str, fix: str) -> str:
    """Returns the answer as one line. Of a long one, it keeps the sentences that are most about the fix."""
    from agent_mem.model.secrets.redaction import masked
    from agent_mem.model.text.similarity import terms_of

    lines = "\n".join(masked(answer[:20_000]).split("```")[::2]).replace("**", "").split("\n")
    prose = (_cleaned(workspace, line.lstrip("-* "), 2000) for line in lines if not line.startswith("#"))
    sentences = [text for line in prose for text in re.split(r"(?<=[.!?]) ", line) if text]
    sentences = [text for text in dict.fromkeys(sentences) if not re.search(_PLEASANTRY, text)]
    is_short = len(sentences) <= _FEW_SENTENCES
    subject, causes = terms_of(fix) - terms_of("failed passed changes test"), terms_of(_CAUSE_WORDS)

    def relevance(sentence: str) -> int:
        return len(terms_of(sentence) & subject) + 2 * ("because" in sentence or bool(terms_of(sentence) & causes))

    kept: set[str] = set()
    for sentence in sorted(sentences, key=relevance, reverse=True):
        fits = sum(map(len, kept)) + len(sentence) <= _MAX_EXPLANATION_LENGTH
        if not kept or (fits and (is_short or relevance(sentence))):
            kept.add(sentence)
    return shortened(" ".join(sentence for sentence in sentences if sentence in kept), _MAX_EXPLANATION_LENGTH + 20)

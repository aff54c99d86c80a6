"""File names that some teammate's file system refuses, or confuses with another name."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from unicodedata import normalize
from zlib import crc32

from agent_mem.model.paths import with_parents

_NOT_ON_WINDOWS = r'(?i)[<>:"|?*\\]|[. ]\Z|^(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|COM[\d¹²³]|LPT[\d¹²³])(?= *(?:\.|\Z))'


def is_refused_by_windows(path: str) -> bool:
    return any(re.search(_NOT_ON_WINDOWS, name) for name in path.split("/"))


def folded(path: str) -> str:
    """Returns the same text for two paths that macOS or Windows takes for one."""
    return normalize("NFC", path).casefold()


def name_problems(paths: Collection[str], among: Iterable[str]) -> dict[str, str]:
    """Returns a sentence for each file or folder in `paths` that would not work on every system, beside `among`."""
    spellings: dict[str, set[str]] = {}
    for step in {step for path in among for step in with_parents(path)}:
        spellings.setdefault(folded(step), set()).add(step)
    problems = {}
    for step in dict.fromkeys(step for path in paths for step in with_parents(path)):
        folder, name = posixpath.split(step)
        twins = [
            other for other in spellings.get(folded(step), ()) if other != step and posixpath.dirname(other) == folder
        ]
        if is_refused_by_windows(name):
            problems[step] = f".context/{step} has a name that Windows does not allow."
        # A folder in lower case may be amem's own, so its twin is the one to rename.
        elif twins and (step in paths or name != name.lower() or not name.isascii()):
            problems[step] = f".context/{step} has a name that macOS and Windows cannot tell from {min(twins)}."
    return problems


def local_paths(
    theirs: Collection[str], ours: Collection[str], is_refused: Callable[[str], bool], *, folds_case: bool
) -> dict[str, str]:
    """Returns the path here for each of a teammate's files. A name that cannot be used gets a stand-in.

    The stand-in depends only on the name, so a later change to their file finds it, and every clone picks the same.
    """
    key = folded if folds_case else str
    our_steps = {step for path in ours for step in with_parents(path)}
    taken = {key(step): step for step in our_steps}
    their_steps = {step for path in theirs for step in with_parents(path)}
    chosen = {"": ""}
    # Folders go before their files, and a name in lower case before its twins, since amem's own names are such.
    for step in sorted(their_steps, key=lambda step: (step.count("/"), step != step.lower(), step)):
        folder, _, name = step.rpartition("/")
        path, stand_in = (posixpath.join(chosen[folder], option) for option in (name, _stand_in(name)))
        was_renamed = path not in our_steps and stand_in in our_steps and stand_in not in their_steps
        if was_renamed or is_refused(name) or taken.get(key(path), path) != path:
            path = stand_in
            # They may have both names, if they changed the file while someone else's clone renamed it.
            while path in their_steps:
                path = posixpath.join(chosen[folder], _stand_in(posixpath.basename(path)))
        chosen[step] = taken[key(path)] = path
    return {path: chosen[path] for path in theirs}


def _stand_in(name: str) -> str:
    stem, suffix = posixpath.splitext(re.sub(_NOT_ON_WINDOWS, "_", normalize("NFC", name)))
    return f"{stem[:50]}-{crc32(name.encode(errors='replace')):08x}{suffix[:10]}"

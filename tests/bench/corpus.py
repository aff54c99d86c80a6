"""Entries made of real technical English: the sentences of the standard library's docstrings."""

import ast
import random
import re
import sysconfig
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

KINDS = {"note": 25, "decision": 20, "pattern": 12, "learning": 12, "lesson": 10, "mistake": 8, "info": 8, "task": 5}
IMPORTANCES = {"normal": 80, "low": 10, "high": 9, "critical": 1}
AUTHORS = ("robin", "amara", "chen", "dmitri", "ines", "kofi", "mei", "tomas")
SPAN = timedelta(days=730)
ENTRIES_A_SESSION = 12

_NOT_LIBRARY = {"site-packages", "test", "tests", "idle_test"}
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_SENTENCE = re.compile(r"[A-Z][^|>=]{30,300}\.")


@cache
def sentences():
    """Distinct sentences, by the module that they describe."""
    library = Path(sysconfig.get_path("stdlib"))
    module_of = {}
    for path in sorted([*library.glob("*.py"), *library.glob("*/*.py")]):
        parts = path.relative_to(library).with_suffix("").parts
        if _NOT_LIBRARY.isdisjoint(parts):
            for sentence in _sentences_in(path):
                module_of.setdefault(sentence, parts[0].strip("_").lower())
    by_module = {}
    for sentence, module in module_of.items():
        by_module.setdefault(module, []).append(sentence)
    return by_module


def _sentences_in(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, _DOCUMENTED):
            for paragraph in (ast.get_docstring(node) or "").split("\n\n"):
                yield from filter(_SENTENCE.fullmatch, re.split(r"(?<=\.) (?=[A-Z])", " ".join(paragraph.split())))


def entries(count, seed=0):
    """Objects for `amem import`, oldest first, over the two years up to now. No two have the same text.

    The library has fewer sentences than a large store has entries, so an entry is one to three from one module.
    """
    chance = random.Random(seed)
    by_module = sentences()
    modules = [module for module, found in by_module.items() for _ in found]
    start = datetime.now(UTC) - SPAN
    seen = set()
    for number in range(count):
        if number % ENTRIES_A_SESSION == 0:
            author, session = chance.choice(AUTHORS), f"{chance.getrandbits(64):016x}"
        module, parts = _unseen_text(chance, modules, by_module, seen)
        entry = {
            "text": " ".join(parts),
            "kind": _weighted(chance, KINDS),
            "importance": _weighted(chance, IMPORTANCES),
            "tags": [module, chance.choice(modules)][: chance.randrange(3)],
            "author": author,
            "session": session,
            "created": (start + SPAN * number / count).isoformat(timespec="seconds"),
        }
        if entry["kind"] == "lesson" and len(parts) > 1:
            entry |= {"text": parts[0], "problem": parts[0], "resolution": " ".join(parts[1:])}
        yield entry


def _unseen_text(chance, modules, by_module, seen):
    while True:
        module = chance.choice(modules)
        parts = chance.sample(by_module[module], min(chance.choice((1, 1, 2, 2, 2, 3)), len(by_module[module])))
        if frozenset(parts) not in seen:
            seen.add(frozenset(parts))
            return module, parts


def _weighted(chance, weights):
    return chance.choices(list(weights), weights.values())[0]

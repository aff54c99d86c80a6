"""Seeded damage to text and to JSON values. AMEM_TEST_FUZZ=50 runs fifty times as many cases."""

import os
import random

_SCALE = int(os.environ.get("AMEM_TEST_FUZZ", "1"))
_PIECES = (
    *("\n", "\n\n", "\r\n", "\r", "\ufeff", "\0", "\xa0", "\u2028", "\t", "  ", "部", "İ", "²", "\u0301", "😀"),
    *("```\n", "---\n", "<<<<<<< a\n", "||||||| b\n", "=======\n", ">>>>>>> c\n", "<!--", "-->", "<!-- -->\n"),
    *("- [2026-03-06 09:45] ", "### [2026-02-30] ", "## ", "- ", "**", "&#0;", "&#55296;", "%ff", "9" * 30),
    *"\"'\\/*{}[](),:=@#-^",
    *("//", "/*", "*/", " NOT ", " OR ", "NEAR(", "null", "\\ud800"),
)
_VALUES = (
    *(None, True, 0, -1, 1.5, 10**30, float("inf"), float("nan"), "", " ", "\0", "\ud800", "a\nb", "../x", "-->"),
    *("é" * 300, "0001-01-01", "9999-12-31T23:59:59Z", [], [None], [[]], ["\ud800"], [{}], {}, {"text": 1}),
)  # fmt: skip


def damaged_texts(sample, count):
    chance = random.Random(sample)
    for _ in range(count * _SCALE):
        text = sample
        for _ in range(chance.randint(1, 5)):
            at, other = (chance.randint(0, len(text)) for _ in range(2))
            if chance.random() < 0.4:
                at = text.rfind("\n", 0, at) + 1
            added = chance.choice((chance.choice(_PIECES), chance.choice(_PIECES), text[other : other + 60], ""))
            text = text[:at] + added + text[at + chance.choice((0, 0, 1, 12)) :]
        yield text


def damaged_values(sample, count):
    chance = random.Random(repr(sample))

    def damage(value):
        if not value or not isinstance(value, dict | list) or (value is not sample and chance.random() < 0.3):
            return chance.choice(_VALUES)
        copy = value.copy()
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = damage(value[key])
        return copy

    return (damage(sample) for _ in range(count * _SCALE))

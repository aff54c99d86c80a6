"""Irregular English verbs, whose forms the stemmer cannot connect. "What did we choose?" must find "chose"."""

# These are verbs of notes about code. One whose form is also another word, such as "left" or "bound", would mislead.
_VERBS = """break broke broken; build built; catch caught; choose chose chosen; freeze froze frozen; hang hung;
hide hid hidden; keep kept; override overrode overridden; rebuild rebuilt; rewrite rewrote rewritten; run ran;
send sent; throw threw thrown; write wrote written"""

_FORMS = {form: forms for verb in _VERBS.split(";") for forms in [tuple(verb.split())] for form in forms}


def forms_of(word: str) -> tuple[str, ...]:
    """Returns the other forms of an irregular verb, and nothing for any other word."""
    return tuple(form for form in _FORMS.get(word, ()) if form != word)

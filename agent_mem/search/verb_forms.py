"""Irregular English verbs, whose forms the stemmer cannot connect. "What did we choose?" must find "chose"."""

# Verbs such as "go", "get" and "make" are left out, because they mean too little to be worth matching.
_VERBS = """become became; begin began begun; bind bound; break broke broken; bring brought; build built; buy bought;
catch caught; choose chose chosen; draw drew drawn; drive drove driven; eat ate eaten; fall fell fallen;
find found; fly flew flown; forget forgot forgotten; freeze froze frozen; grow grew grown; hang hung;
hear heard; hide hid hidden; hold held; keep kept; lead led; leave left; lose lost; mean meant; meet met;
override overrode overridden; pay paid; rebuild rebuilt; rewrite rewrote rewritten; run ran; sell sold;
send sent; speak spoke spoken; spend spent; stick stuck; teach taught; tell told; throw threw thrown;
understand understood; win won; write wrote written"""

_FORMS = {form: forms for verb in _VERBS.split(";") for forms in [tuple(verb.split())] for form in forms}


def forms_of(word: str) -> tuple[str, ...]:
    """Returns the other forms of an irregular verb, and nothing for any other word."""
    return tuple(form for form in _FORMS.get(word, ()) if form != word)

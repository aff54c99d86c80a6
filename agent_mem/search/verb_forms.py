"""English verbs whose past the stemmer cannot tie to their present: "What did we choose?" must find "Chose"."""

# Not "go", "get", "make" and their like, which say too little to be worth finding.
_VERBS = """become became; begin began begun; bind bound; break broke broken; bring brought; build built; buy bought;
catch caught; choose chose chosen; draw drew drawn; drive drove driven; eat ate eaten; fall fell fallen;
find found; fly flew flown; forget forgot forgotten; freeze froze frozen; grow grew grown; hang hung;
hear heard; hide hid hidden; hold held; keep kept; lead led; leave left; lose lost; mean meant; meet met;
override overrode overridden; pay paid; rebuild rebuilt; rewrite rewrote rewritten; run ran; sell sold;
send sent; speak spoke spoken; spend spent; stick stuck; teach taught; tell told; throw threw thrown;
understand understood; win won; write wrote written"""

_FORMS = {form: forms for verb in _VERBS.split(";") for forms in [tuple(verb.split())] for form in forms}


def forms_of(word: str) -> tuple[str, ...]:
    """Its other forms."""
    return tuple(form for form in _FORMS.get(word, ()) if form != word)

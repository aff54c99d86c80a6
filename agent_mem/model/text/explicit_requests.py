"""Finds where a user asks in so many words for something to be kept, as in "remember that" or "from now on".

Most lasting rules have no such words, and no pattern finds them without many wrong picks. `amem learn` leaves those to
a model.
"""

import re

from agent_mem.model.text.users_words import PASTED

# A message without any of these is passed over, which saves compiling the patterns.
_CUES = (
    *("remember", "memor", "now on", "here on", "forward", "future", "henceforth", "a note", "forget"),
    *("remeber", "rember", "remmember", "rememeber", "next time", "in mind"),
    *("merk", "ab jetzt", "ab sofort", "ahora", "recuerda", "de agora", "lembre", "désormais", "retiens"),
    *("de maintenant", "souviens", "запомни", "впредь", "记住", "記住", "以后", "今後", "覚えて", "기억해", "앞으로"),
)
_LEAD_IN = r"""(?:(?:please|pls|plz|and|also|ok|okay|so|just|now|oh|btw|but|no|hey|again|always|important|note|do|you
    |(?:can|could|would|will)\ you|i\ (?:want|need|would\ like)\ you\ to|i'd\ like\ you\ to|should|must|need\ to
    |make\ sure\ (?:to|you))\W+)*"""
# "Remember to update the docs" and "keep in mind that" are about the task at hand, and "remember the bug we had" is
# about the past.
_KEEP = rf"""(?x)(?:^\W*|[,;:(\u2013\u2014]\s*|\ -+\ |\ (?=and\ |so\ |please\ |but\ )){_LEAD_IN}(?:
      /?remember(?:\s*[:,!\u2013\u2014]|\ -+\ |\W*$|\ please\W*$
        |\ that\b(?!\ (?:time|bug|issue|error|thing|one|day)\b|\ when\ (?:we|i|you)\ \w+ed\b|\ \w+\ you\ (?:wrote|made))
        |\ (?:this|it)(?:\W*$|\s*[:,.]|\ (?:for|please|rule|from|when|in|is|project|repo|app)\b)
        |\ (?:to\ |not\ to\ )?(?:always|never)\b|\ not\ to\b|\ (?:we|i|our)\b
        |\ for\ (?:next\ time|later|(?:the\ )?future))
    | (?<=/)remember\ | memori[sz]e\ (?:that|this) | never\ forget | make\ a\ note\ (?:that|of\ (?:that|this|it))
    | (?:save|add|commit|put|store)\ (?:(?:this|that|it)\ )?(?:to|in|into)\ (?:your\ )?memory(?=\s*[-:.,!]|\ that|$)
    | (?:don'?t|do\ not)\ forget,?\ (?:that|we|our)\b | keep\ in\ mind(?::|\ for\ )
    | (?:for\ )?future\ reference | note\ for\ (?:(?:the\ )?future|next\ time)
    | merke?\ dir | recuerda\ que | lembre-se\ (?:de\ )?que | retiens\ que | souviens-toi\ que | запомни)
  | (?:请|請|你要)[记記]住|^[记記]住\W|覚えておいて|기억해"""
_FROM_NOW = r"""(?x)\bfrom\ (?:now|here)\ on(?:wards?|\ out)?\b(?!\ (?:the|a|my|its?)\ \w+\W*$) | \bhenceforth\b
  | (?:^\W*(?:\w+,?\ )?|,\ )(?:going|moving)\ forward(?!\ (?:with|to|and|in)\b)\b
  | \bin\ (?:the\ )?future(?:\ sessions)?,?\ (?:please|always|never|don'?t|do\ not|let\ me|use|ask|make\ sure)\b
  | (?:\b(?:always|never|please)|^(?:don'?t|do\ not|use))\b.{0,200}
    \ (?:going\ forward|in\ (?:the\ |all\ )?future(?:\ sessions)?)\W*$
  | \bab\ (?:jetzt|sofort)\b | a\ partir\ de\ (?:ahora|agora|maintenant) | de\ ahora\ en\ adelante | \bdésormais\b
  | \bвпредь\b | 以后(?:都|请|不要|别) | 今後は | 앞으로는"""
_QUOTED = r"""`[^`]*`|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)"""
_SENTENCE_END = r"((?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])\s*|\n\s*)"
_GOES_ON = r"(?i)(?:not|never|because|otherwise|instead|except|unless|only)\b"
_OTHERS_WORDS = r"(?i)\b(?:wrote|writes|said|says|translate(?: \w+){0,4}):"
# These words are part of the asking, and not of what is to be kept.
ASKING_WORDS = frozenset(
    """remember memorize memorise memory save add commit put store note make please pls plz ok okay oh btw hey now
    going moving forward onward onwards henceforth future reference next time later session sessions forget important
    sure want need thanks keep mind""".split()  # noqa: SIM905
)
_MAX_REQUESTS, _MAX_LENGTH, _MAX_SENTENCES_AFTER = 5, 1000, 20


def explicit_requests(message: str) -> list[str]:
    """Returns each request in the user's words. An empty one, such as a lone "remember that", points elsewhere."""
    if not _has_cue(message):
        return []
    # The items at the odd places are the spaces and line breaks between sentences.
    parts = re.split(_SENTENCE_END, re.split(_OTHERS_WORDS, message)[0].strip())
    requests = (_with_subject(parts, at) for at in range(0, len(parts), 2) if _is_request(parts[at]))
    found = list(dict.fromkeys(requests))
    distinct = [text for text in found if not any(text != other and text in other for other in found)]
    return [text[:_MAX_LENGTH] for text in distinct[:_MAX_REQUESTS]]


def is_unfinished_request(line: str) -> bool:
    return not line.endswith((".", "!", "?")) and _is_request(line)


def takes_back(message: str) -> bool:
    """Whether the message withdraws the one before it."""
    start = message[:40].lower().replace("nevermind", "never mind").replace(",", "").removeprefix("actually ")
    return start.removeprefix("no ").startswith(("forget that", "scratch that", "never mind", "forget what i"))


def states_a_rule(request: str) -> bool:
    """Whether the request says how to work, and not what is so."""
    text = _plain(request)
    return bool(re.search(_FROM_NOW, text) or re.search(r"\b(always|never|don'?t|do not|not to|prefer)\b", text))


def _has_cue(text: str) -> bool:
    lowered = text.lower()
    return any(cue in lowered for cue in _CUES)


def _plain(sentence: str) -> str:
    """Returns the sentence in lower case, with each quotation replaced: quoted words are not the user's request."""
    text = re.sub(_QUOTED, "x", " ".join(sentence[:_MAX_LENGTH].lower().replace("\u2019", "'").split()))
    return re.sub(r"\b(?:remeber|rember|remmember|rememeber)\b", "remember", text).replace("form now on", "from now on")


def _is_request(sentence: str) -> bool:
    if not _has_cue(sentence):
        return False
    text = _plain(sentence)
    if text.endswith(("?", "？", " why")) and not re.search(
        r"\b(can|could|would|will) (you|we)\b|please|, ok(ay)?\?", text
    ):
        return False
    # "Do you remember" asks about the past, also without its question mark.
    if re.search(r"\b(do|don't|dont|did|if|as) you (still )?remember", text):
        return False
    return bool(re.search(_KEEP, text) or re.search(_FROM_NOW, text))


def _with_subject(parts: list[str], at: int) -> str:
    """Returns the request at `at` with the sentences that belong to it."""
    first = last = at
    if parts[at].endswith((":", "：")):
        # The list runs to the end of its paragraph.
        last += 2
        while last + 2 < min(len(parts), at + 2 * _MAX_SENTENCES_AFTER) and parts[last + 1].count("\n") < 2:
            last += 2
    elif _has_subject(parts[at]):
        while last + 2 < len(parts) and re.match(_GOES_ON, parts[last + 2]):
            last += 2
    elif at and parts[at - 2] != PASTED and _has_subject("".join(parts[max(0, at - 4) : at])):
        # A short sentence seldom stands alone: "Use uv. Not pip. Remember that."
        first = max(0, at - (4 if len(parts[at - 2].split()) < 4 else 2))
    else:
        last += 4
    whole = "".join(parts[first : last + 1]).removeprefix(PASTED).partition(PASTED)[0].strip()
    return whole if _has_subject(whole) else ""


def _has_subject(text: str) -> bool:
    from agent_mem.model.text.similarity import stem, words_of

    return any(stem(word) and word not in ASKING_WORDS for word in words_of(text))

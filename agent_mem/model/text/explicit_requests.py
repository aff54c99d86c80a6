"""Finds where a user asks in so many words for something to be kept, as in "remember that" or "from now on".

Most lasting rules have no such words, and no pattern finds them without many wrong picks. `amem learn` leaves those to
a model.
"""

import re

from agent_mem.model.text.users_words import PASTED

# A message without any of these is passed over, which saves compiling the patterns.
_CUES = (
    *("remember", "memor", "now on", "here on", "forward", "future", "henceforth", "a note", "never forget"),
    *("merk", "ab jetzt", "ab sofort", "ahora", "recuerda", "de agora", "lembre", "désormais", "retiens"),
    *("de maintenant", "souviens", "запомни", "впредь", "记住", "記住", "以后", "今後", "覚えて", "기억해", "앞으로"),
)
_LEAD_IN = r"""(?:(?:please|pls|plz|and|also|ok|okay|so|just|now|oh|btw|but|no|hey|again|always|important|note|do|you
    |(?:can|could|would|will)\ you|i\ (?:want|need|would\ like)\ you\ to|i'd\ like\ you\ to|should|must|need\ to
    |make\ sure\ (?:to|you))\W+)*"""
# "Remember to update the docs" is about the task at hand, and "remember the bug we had" is about the past.
_KEEP = rf"""(?x)(?:^\W*|[,;:(\u2013\u2014]\s*|\ -+\ |\ (?=and\ |so\ |please\ |but\ )){_LEAD_IN}(?:
      /?remember(?:\s*[:,!\u2013\u2014]|\ -+\ |\W*$|\ please\W*$
        |\ (?:that|this|it)\b(?!\ (?:time|bug|issue|error|thing|one|day)\b|\ when\ (?:we|i|you)\ \w+ed\b)
        |\ (?:to\ |not\ to\ )?(?:always|never)\b|\ not\ to\b|\ (?:we|i|our)\b
        |\ for\ (?:next\ time|later|(?:the\ )?future))
    | (?<=/)remember\ | memori[sz]e\ (?:that|this) | never\ forget | make\ a\ note\ (?:that|of\ (?:that|this|it))
    | (?:save|add|commit|put|store)\ (?:this|that|it)\ (?:to|in|into)\ (?:your\ )?memory(?=\s*[:.,!]|\ that|$)
    | (?:for\ )?future\ reference | note\ for\ (?:the\ )?future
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
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n"
# These words are part of the asking, and not of what is to be kept.
ASKING_WORDS = frozenset(
    """remember memorize memorise memory save add commit put store note make please pls plz ok okay oh btw hey now
    going moving forward onward onwards henceforth future reference next time later session sessions forget important
    sure want need thanks""".split()  # noqa: SIM905
)
_MAX_REQUESTS, _MAX_LENGTH, _MAX_LINES_AFTER = 5, 1000, 10


def explicit_requests(message: str) -> list[str]:
    """Returns each request in the user's words. An empty one, such as a lone "remember that", points elsewhere."""
    if not _has_cue(message):
        return []
    sentences = list(filter(None, map(str.strip, re.split(_SENTENCE_END, message))))
    requests = (_with_subject(sentences, at) for at, sentence in enumerate(sentences) if _is_request(sentence))
    found = list(dict.fromkeys(requests))
    distinct = [text for text in found if not any(text != other and text in other for other in found)]
    return [text[:_MAX_LENGTH] for text in distinct[:_MAX_REQUESTS]]


def states_a_rule(request: str) -> bool:
    """Whether the request says how to work, and not what is so."""
    text = _plain(request)
    return bool(re.search(_FROM_NOW, text) or re.search(r"\b(always|never|don'?t|do not|not to|prefer)\b", text))


def _has_cue(text: str) -> bool:
    lowered = text.lower()
    return any(cue in lowered for cue in _CUES)


def _plain(sentence: str) -> str:
    """Returns the sentence in lower case, with each quotation replaced: quoted words are not the user's request."""
    return re.sub(_QUOTED, "x", " ".join(sentence[:_MAX_LENGTH].lower().replace("\u2019", "'").split()))


def _is_request(sentence: str) -> bool:
    if not _has_cue(sentence):
        return False
    text = _plain(sentence)
    if text.endswith(("?", "？")) and not re.search(r"\b(can|could|would|will) (you|we)\b|please|, ok(ay)?\?", text):
        return False
    # "Do you remember" asks about the past, also without its question mark.
    if re.search(r"\b(do|don't|dont|did|if|as) you (still )?remember", text):
        return False
    return bool(re.search(_KEEP, text) or re.search(_FROM_NOW, text))


def _with_subject(sentences: list[str], at: int) -> str:
    """Returns the request with the sentences that it points to, if it does not itself say what to keep."""
    sentence, after = sentences[at], sentences[at + 1 : at + 1 + _MAX_LINES_AFTER]
    after = after[: after.index(PASTED)] if PASTED in after else after
    if sentence.endswith((":", "：")) and after:
        return "\n".join((sentence, *after))
    if _has_subject(sentence):
        return sentence
    before = [text for text in sentences[max(0, at - 2) : at] if text != PASTED]
    # A short sentence seldom stands alone: "Use uv. Not pip. Remember that."
    before = before if before and len(before[-1].split()) < 4 else before[-1:]
    whole = " ".join((*before, sentence) if any(map(_has_subject, before)) else (sentence, *after[:2]))
    return whole if _has_subject(whole) else ""


def _has_subject(text: str) -> bool:
    from agent_mem.model.text.similarity import stem, words_of

    return any(stem(word) and word not in ASKING_WORDS for word in words_of(text))

"""Infers the kind of a plain note from its wording.

This runs on every save, so it compares words and compiles no regex.
"""

from itertools import pairwise

from agent_mem.model.entry import NOTE_KINDS

_MAX_CHARACTERS_READ = 2000


def _kinds_by_phrase(**phrases_of_kind: str) -> dict[str, str]:
    """Maps each phrase to its kind, given each kind's phrases joined by `|`."""
    return {phrase: kind for kind, phrases in phrases_of_kind.items() for phrase in phrases.split("|")}


# These labels count before a colon, in brackets, or as a key of a JSON object.
_LABELS = {kind: kind for kind in NOTE_KINDS} | _kinds_by_phrase(
    decision="decisions|adr",
    preference="preferences",
    learning="learnings|lesson|insight|gotcha|finding",
    task="tasks|todo|to do|to-do|fixme|next|next step|next steps|action item|follow up|follow-up",
    question="questions|q|open question",
    note="notes|nb|reminder|remember|important|warning",
    progress="done|status|update",
)

# These cues count at the start of the text. The longest match wins, so an "info" phrase overrides a shorter cue.
_OPENINGS = _kinds_by_phrase(
    decision="decided|chose|picked|opted|agreed|settled on|going with|went with|switched to|adopted"
    "|will use|let's use|let's go with",
    preference="prefer|prefers|preferred|always use|never use|i like|we like",
    learning="learned|learnt|til|today i learned|turns out|turned out|discovered|realized|realised"
    "|found that|found out|figured out|noticed|lesson learned",
    task="todo|fixme|need to|remember to|don't forget to|do not forget to|remind me to",
    question="not sure whether|not sure if|wondering|wonder if|wonder whether",
    note="note that|note to self|please note|fyi|remember that|keep in mind|heads up|be aware",
    progress="finished|completed|implemented|working on|work in progress|in progress|wip|started|fixed|added"
    "|shipped|deployed|merged|released|refactored|migrated|removed|updated|upgraded|resolved|done with",
    info="fixed point|fixed size|fixed width|need to know",
)
_MAX_OPENING_WORDS = 4
# These words may come before an opening cue.
_LEAD_INS = frozenset(
    {"i", "we", "i've", "we've", "i'm", "we're", "have", "am", "are", "it", "the", "team", "user"}
    | {"just", "also", "still", "now", "finally", "currently", "today", "so", "ok"}
)

# These cues count anywhere in the first sentence. None marks a task, because a wrong one is costly: open tasks are
# shown at the start of every session. "Clients need to send a token" is a fact, not a task.
_INNER_CUES = _kinds_by_phrase(
    decision="decided to|decided on|decided against|we decided|we chose|i chose|we agreed|opted for|settled on",
    preference="prefers|i prefer|we prefer|user likes|user dislikes|user hates|user wants",
    learning="turns out|turned out|learned that|learnt that|discovered that|realized that|realised that",
    progress="is finished|is now done|is now complete|is in progress",
)
_NEGATIONS = frozenset({"not", "never", "haven't", "hasn't", "nobody", "if", "whether"})
# These words show that "TODO" is the subject of a sentence, as in "TODO comments are linted".
_TODO_AS_A_NOUN = frozenset({"comment", "comments", "list", "lists", "items", "app", "markers", "is", "are"})
_STATING_VERBS = frozenset({"is", "are", "must", "fail", "fails", "go", "goes", "live", "lives", "belong", "belongs"})

# "Need to" and "remember to" start permanent rules as often as tasks. These verbs name work that is done once.
_ONE_OFF_VERBS = (
    " add address announce answer ask audit backfill backport benchmark bump clean confirm consolidate contact convert"
    " create debug decide delete deprecate design discuss document draft drop email evaluate extract figure file find"
    " finish fix follow implement improve investigate look merge migrate move optimise optimize order paint plan port"
    " profile refactor release remove rename renew reorganise reorganize replace reply reproduce research revert review"
    " revisit rework rewrite rotate schedule ship simplify split talk tell test tidy triage update upgrade write "
)
# These words show that the text is a rule.
_RECURRING = (
    " always never every each whenever time times any all daily nightly weekly monthly quarterly yearly annually"
    " regularly periodically manually usually sometimes often per twice "
)
# A condition or a consequence also shows a rule, except with a due date, as in "before Friday".
_CONDITIONS = (
    " or otherwise else when if unless until before after while during because since as so first only without"
    " must requires required needs fails fail breaks won't can't cannot doesn't too both explicitly hand "
)
_DUE_DATES = " today tonight tomorrow monday tuesday wednesday thursday friday later soon eventually sprint "
# After "to", these verbs state the purpose of a rule, as in "to make CI pass".
_PURPOSES = (
    " avoid be build compile enable ensure get keep let make pass pick prevent run see start stop take use work "
)


def kind_from_wording(text: str) -> str:
    """Returns the one of NOTE_KINDS that the text's wording suggests, or "info" if it suggests none."""
    text = text.strip()
    if text.startswith("{"):
        import json

        try:
            return _kind_of_fields(json.loads(text))
        except (ValueError, RecursionError):
            pass  # Prose can start with a brace too.
    return _kind_of_prose(text)


def _kind_of_fields(fields: dict[str, object]) -> str:
    """Returns the kind of a note that is a JSON object."""
    named = {key.lower(): value for key, value in fields.items()}
    for key in ("type", "kind"):
        declared = named.get(key)
        if isinstance(declared, str) and declared.strip().lower() in NOTE_KINDS:
            return declared.strip().lower()
    for key, value in named.items():
        if value and (key in NOTE_KINDS or key == "todo"):
            return _LABELS[key]
    kinds = (_kind_of_prose(value.strip()) for value in fields.values() if isinstance(value, str))
    return next((kind for kind in kinds if kind != "info"), "info")


def _kind_of_prose(text: str) -> str:
    head = text[:_MAX_CHARACTERS_READ].lower().replace("’", "'").lstrip("-*#> ")
    if head.startswith(("[ ] ", "[x] ")):
        return "task" if head[1] == " " else "progress"
    label, colon, _ = head.replace("]", ":", 1).partition(":")
    label = label.partition("(")[0].strip("[* ")
    if colon and label in _LABELS:
        return _LABELS[label]

    sentence = head.partition("\n")[0].partition(". ")[0]
    words = [word for raw in sentence.split() if (word := raw.strip(".,:;!?*()—–-"))]
    ends_in_question_mark = text.endswith(("?", "？"))
    opening = _opening_kind(words)
    if opening == "task" and words[0] not in ("todo", "fixme") and not _is_one_off(head):
        opening = None
    # "Need to restart after a change?" is a question, but "Decided on X. Any objections?" is a decision.
    if ends_in_question_mark and (opening is None or (sentence == head and words[0] not in ("todo", "fixme"))):
        return "question"
    return opening or _inner_kind(words) or "info"


def _opening_kind(words: list[str]) -> str | None:
    """Returns the kind of the cue with which the sentence starts, after any lead-in words."""
    for start, word in enumerate(words):
        for length in range(_MAX_OPENING_WORDS, 0, -1):
            if kind := _OPENINGS.get(" ".join(words[start : start + length])):
                return kind if _is_real_cue(kind, words, start) else None
        if word not in _LEAD_INS:
            break
    return None


def _is_real_cue(kind: str, words: list[str], start: int) -> bool:
    """Whether the phrase at index `start` is meant as a cue, judging by the words around it."""
    before = words[:start]
    if before[-1:] == ["the"]:  # "The deployed version", "The need to retry"
        return False
    if kind == "task" and words[start] in ("todo", "fixme"):
        return not before and _TODO_AS_A_NOUN.isdisjoint(words[1:2]) and _STATING_VERBS.isdisjoint(words[2:3])
    return kind != "task" or "user" not in before


def _is_one_off(text: str) -> bool:
    """Whether a text that starts with "need to" or the like names work to do once. Returns False when in doubt."""
    words = [word for raw in text.split() if (word := raw.strip(".,:;!?*()—–`"))]
    if "to" not in words:
        return False
    opening, work = words[: words.index("to")], words[words.index("to") + 1 :]

    def has(listed: str, among: list[str]) -> bool:
        return any(f" {word} " in listed for word in among)

    if has(_RECURRING, work):
        return False
    if "remind" in opening or (has(_DUE_DATES, work) and not has(" or otherwise else when if unless ", work)):
        return True
    if not has(_ONE_OFF_VERBS, work[:1]) or has(_CONDITIONS, work):
        return False
    for word, following in pairwise([*work, ""]):
        is_setting = word.startswith("-") or "=" in word
        # "for the parser" names one thing, and "for new endpoints" makes a rule.
        is_general = word in ("for", "on") and following not in ("the", "this", "that", "our")
        if is_setting or is_general or (word == "to" and has(_PURPOSES, [following])):
            return False
    # A second sentence or clause usually states the reason for a rule.
    return not any(mark in text.strip() for mark in (". ", "; ", ": ", " — ", "\n"))


def _inner_kind(words: list[str]) -> str | None:
    """Returns the kind of the first cue inside the sentence, unless a negation comes before it."""
    for start, word in enumerate(words):
        if word in _NEGATIONS:
            break
        for length in (1, 2, 3):
            if kind := _INNER_CUES.get(" ".join(words[start : start + length])):
                return kind
    return None

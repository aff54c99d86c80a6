"""Finds an entry's topics from the spelling and capitals of its words, without a language model.

This runs for every entry when the index is built, and on every save, so it makes one pass and uses no regex.
"""

from collections.abc import Iterator, Sequence

from agent_mem.model.text.technologies import ALIASES, AMBIGUOUS_TECHNOLOGIES, TECHNOLOGIES

_MAX_TOPICS = 12
_MAX_CHARACTERS_READ = 2000
_MAX_TOPIC_LENGTH = 60
_MAX_PHRASE_WORDS = 3

_TOPIC_FIELDS = ("topic", "topics", "subject", "tags", "project", "component", "entity", "entities")
_KNOWN = TECHNOLOGIES | (ALIASES.keys() - AMBIGUOUS_TECHNOLOGIES)
_PAIR_STARTS = frozenset(name.split()[0] for name in _KNOWN if " " in name)
_TECHNOLOGY_WORDS = _KNOWN | _PAIR_STARTS | AMBIGUOUS_TECHNOLOGIES

_OPENERS = "\"'`*_([{<“‘«¿¡"
_CLOSERS = "\"'`*_)]}>”’».,;:!?…"
_EXTENSION_LIST = """
py js jsx mjs ts tsx rs go java kt rb php c h cpp cs swift sh sql html css vue md txt json jsonl yaml yml
toml xml ini cfg conf env lock csv proto tf
"""
_EXTENSIONS = frozenset(_EXTENSION_LIST.split())

# Long words in capitals are mostly emphasis, unless they start like one of these error codes and signals.
_SYSTEM_CODES = ("ECONN", "EADDR", "EHOST", "ENET", "ENOT", "ETIMEDOUT", "SIGTERM", "SIGKILL", "SIGSEGV", "SIGPIPE")

# These words are often capitalised for emphasis, by grammar or by habit, but are not names.
_NOT_NAME_LIST = """
a an the this that these those it its i i'm i've i'll i'd we you he she they my our your his her their there
here and or but not no nor yes if then else so as at by for from in into of on to with without when while
where what why how who which is are was were be been do does don't did can cannot could will would should
must may have has had all any some each every only never always also now new old one two more very just
before after both same todo fixme fyi til nb wip tbd ok asap imo btw lol omg etc e.g i.e am pm utc id note
notes important warning warn error errors info debug fatal failure failed success exception caused true
false null none redacted get set put post use uses used using add added fix fixed see run running test tests
problem resolution decision please thanks thank hi hey hello wow oh yeah kb mb gb monday tuesday wednesday
thursday friday saturday sunday january february march april june july august september october november
december jan feb mar apr jun jul aug sep oct nov dec include define ifdef endif time failures skipped name
string path native method fri got
"""
_NOT_NAMES = frozenset(_NOT_NAME_LIST.split())
# An ambiguous word that starts a sentence is a name if one of these follows: "Go is fast", but not "Go to settings".
_AFTER_A_NAME = frozenset(
    {"is", "was", "has", "uses", "needs", "requires", "does", "handles", "runs", "and", "app", "code"}
    | {"module", "modules", "component", "components", "hooks", "version", "service", "server", "build"}
)
# An ambiguous word in lower case is a name after one of these, as in "written in rust".
_BEFORE_A_NAME = frozenset({"use", "uses", "using", "chose", "prefer", "prefers", "in", "with"})
# These are the exceptions, as in "in spring".
_ORDINARY_IN_LOWER_CASE = frozenset({"spring", "windows", "express", "slack", "yarn", "poetry", "go", "node"})

# This caches the words that are never a topic, whatever their context. Most words of any text are among them.
_plain_words: set[str] = set()
_MAX_PLAIN_WORDS = 50_000


def topic_key(name: str) -> str:
    """Normalises a topic's name to the form that `topics_of` returns."""
    key = " ".join(name.lower().split()).lstrip("#\"'` ").rstrip("\"'` ")
    if key.endswith("()") and key[-3:-2].isalnum():
        key = key[:-2]
    return ALIASES.get(key, key)


def topics_of(text: str, tags: Sequence[str]) -> tuple[str, ...]:
    """Returns the distinct topics in lower case.

    Tags come first, then topic fields of JSON, hashtags, known technologies, quoted phrases and other names.
    """
    declared, text = _declared_and_prose(text[:_MAX_CHARACTERS_READ])
    hashtags, technologies, names = _scan(text)
    found = [*declared, *hashtags, *technologies, *_quoted_phrases(text), *names]
    keys = map(topic_key, [*tags, *[name for name in found if len(name) <= _MAX_TOPIC_LENGTH]])
    return tuple(dict.fromkeys(filter(None, keys)))[:_MAX_TOPICS]


def _declared_and_prose(text: str) -> tuple[list[str], str]:
    """Returns the topics that a JSON object declares in its topic fields, and the text to scan for more.

    For a JSON object, that text is its values, one on each line, because its keys are not topics.
    """
    if not text.lstrip().startswith("{"):
        return [], text
    import json

    try:
        fields = json.loads(text)
        declared = [name for key in fields if key.lower() in _TOPIC_FIELDS for name in _strings(fields[key])]
        return declared, "\n".join(_strings(fields))
    except (ValueError, RecursionError):
        return _declared_in_truncated_json(text), text.replace('"', "\n")


def _declared_in_truncated_json(text: str) -> list[str]:
    """Returns the topics declared in a JSON object that no longer parses, as when it was cut to the length limit."""
    parts = text.split('"')
    triples = zip(parts, parts[1:], parts[2:], strict=False)
    return [value for key, colon, value in triples if key.lower() in _TOPIC_FIELDS and colon.strip() == ":"]


def _strings(value: object) -> Iterator[str]:
    """Yields every string in a JSON value, except for keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _quoted_phrases(text: str) -> Iterator[str]:
    text = text.replace("“", '"').replace("”", '"')
    for quote in '`"':
        for phrase in text.split(quote)[1:-1:2]:
            if _is_short_phrase(phrase.removesuffix("()")):
                yield phrase


def _is_short_phrase(phrase: str) -> bool:
    return (
        len(phrase) > 2
        and (phrase[0].isalpha() or phrase[0] in "._@")
        and phrase[-1].isalnum()
        and phrase.count(" ") < _MAX_PHRASE_WORDS
        and phrase.lower() not in _NOT_NAMES
        and set(phrase).isdisjoint("\n=:,;(){}[]<>")
    )


def _scan(text: str) -> tuple[list[str], list[str], list[str]]:
    """Returns the hashtags, the technologies and the other names, each in order of appearance."""
    hashtags: list[str] = []
    technologies: list[str] = []
    names: list[str] = []
    # Every line starts a sentence, and a call's name is a word of its own.
    words = [".", *text.replace("\n", " . ").replace("(", " (").replace("’", "'").split(), "."]
    last_consumed = 0
    for at in [at for at, raw in enumerate(words) if raw not in _plain_words]:
        raw = words[at]
        if at <= last_consumed:
            continue
        word = _strip_word(raw)
        lower = word.lower()
        if (
            len(word) < 2
            or lower in _NOT_NAMES
            or (word.isalpha() and word == lower and lower not in _TECHNOLOGY_WORDS)
        ):
            if len(_plain_words) < _MAX_PLAIN_WORDS:
                _plain_words.add(raw)
            continue
        if lower in _PAIR_STARTS and (pair := f"{raw.lstrip(_OPENERS)} {_strip_word(words[at + 1])}".lower()) in _KNOWN:
            technologies.append(pair)
            last_consumed = at + 1
        elif lower in _KNOWN:
            technologies.append(lower)
        elif lower in AMBIGUOUS_TECHNOLOGIES:
            if _is_meant_as_technology(word, words[at - 1], words[at + 1]):
                technologies.append(lower)
        elif word[0] == "#":
            if _is_hashtag(lower[1:]):
                hashtags.append(lower)
        elif word.isalpha() and word.istitle():
            if not _ends_sentence(words[at - 1]):
                last_consumed = _end_of_name(words, at)
                names.append(" ".join(map(_strip_word, words[at : last_consumed + 1])))
        elif word.isalnum():
            if _is_acronym_or_camel_case(word):
                names.append(word)
        elif name := _path_or_identifier(word):
            names.append(name)
        else:  # "Redis-backed", "React/Vue"
            parts = lower.replace("/", "-").split("-") if "://" not in word else []
            technologies += [part for part in parts if part in TECHNOLOGIES]
    return hashtags, technologies, names


def _strip_word(word: str) -> str:
    """Removes the punctuation around a word, and a possessive `'s`."""
    return word.lstrip(_OPENERS).rstrip(_CLOSERS).removesuffix("'s")


def _ends_sentence(word: str) -> bool:
    last = word.rstrip("\"'`*)”")[-1:]
    return not (last.isalnum() or last == ",")


def _is_meant_as_technology(word: str, previous: str, following: str) -> bool:
    if word.islower():
        return previous.lower() in _BEFORE_A_NAME and word not in _ORDINARY_IN_LOWER_CASE
    return not _ends_sentence(previous) or following in _AFTER_A_NAME or following[0].isdigit()


def _is_hashtag(name: str) -> bool:
    is_colour = len(name) in (3, 4, 6, 8) and not name.strip("0123456789abcdef")
    is_word = name[:1].isalpha() and name.replace("-", "").replace("_", "").isalnum()
    return is_word and not is_colour and name not in _NOT_NAMES


def _end_of_name(words: list[str], start: int) -> int:
    """Returns the index of the last word in a run of capitalised words such as "New Relic"."""
    end = start
    while end - start + 1 < _MAX_PHRASE_WORDS and words[end][-1].isalpha() and words[end + 1][0].isupper():
        following = _strip_word(words[end + 1])
        lower = following.lower()
        if not (following.isalpha() and following.istitle()) or lower in _NOT_NAMES or lower in _TECHNOLOGY_WORDS:
            break
        end += 1
    return end


def _is_acronym_or_camel_case(word: str) -> bool:
    if not word[0].isalpha() or word[1:] == word[1:].lower():
        return False
    if word.isupper():
        return len(word) <= 6 or word.startswith(_SYSTEM_CODES)
    return sum(map(str.isdigit, word)) <= 3


def _path_or_identifier(word: str) -> str | None:
    """Returns the file path or the code identifier in the word, or None if it has neither."""
    if "://" in word:
        return None
    word = word.partition(":")[0].partition("=")[0].removeprefix("./")  # src/a.py:12, max_size=3
    letters = word.replace("_", "").replace(".", "").replace("/", "").replace("-", "")
    if not letters.isalnum() or not letters[0].isalpha():
        return None
    stem, _, last = word.rpartition(".")
    if (stem and last in _EXTENSIONS) or word.startswith("/") or word.endswith("/"):
        return word
    if "/" in word:
        return word if word.startswith(("src/", "lib/", "tests/", "docs/", ".")) else None
    if "-" not in word and ("_" in last or (stem and _is_acronym_or_camel_case(last or "."))):
        return last
    owner = stem.rpartition(".")[2]  # PoolManager.clear
    is_class = owner.isalnum() and not owner.isupper() and _is_acronym_or_camel_case(owner)
    return owner if is_class and "-" not in word else None

"""Finds names such as `DB_PASSWORD` or "API key" in text, and the form in which a value may follow.

Ordinary prose is full of these words, so this module uses no regular expressions.
"""

from collections.abc import Iterator

# Each row has a kind of secret, and the endings of its names in lower case and without separators.
_SECRET_NAMES = (
    ("password", ("password", "passwd", "passphrase", "pwd", "dbpass", "smtppass", "adminpass")),
    ("API key", ("apikey", "accesskey", "authkey", "licensekey", "subscriptionkey")),
    (
        "secret",
        ("secret", "secretkey", "secretkeybase", "privatekey", "signingkey", "encryptionkey", "masterkey"),
    ),
    ("token", ("token",)),
)
_LAST_WORDS = ("word", "passwd", "phrase", "pwd", "pass", "key", "secret", "base", "token")
_CREDENTIAL_TOKENS = ("accesstoken", "apitoken", "authtoken", "bottoken", "refreshtoken", "sessiontoken")
_HARMLESS_TOKENS = ("designtoken", "themetoken", "colortoken", "colourtoken", "spacingtoken", "csstoken", "lexertoken")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_QUOTES_AND_MARKS = "\\\"'`*_~ \t"
_CLOSING_TAGS = ("</b>", "</strong>", "</em>", "</i>", "</code>")

# A mention holds the start and end offsets of a name, the name, and the form that its value would take.
Mention = tuple[int, int, str, str]
MARKUP_FORMS = ("table", "element", "pair")


def normalise_name(name: str) -> str:
    """Returns the name in lower case and without separators."""
    return name.lower().replace("_", "").replace("-", "").replace(".", "").replace(" ", "")


def kind_of_name(name: str) -> str:
    """Returns the kind of secret that has this name, or an empty string."""
    if name.endswith("_PASS"):
        return "password"
    letters = normalise_name(name)
    for kind, endings in _SECRET_NAMES:
        if letters.endswith(endings) and not letters.endswith(_HARMLESS_TOKENS):
            return kind
    return ""


def is_credential_token(name: str) -> bool:
    return normalise_name(name).endswith(_CREDENTIAL_TOKENS)


def may_be_other_token(name: str) -> bool:
    """Whether the name may mean a token that is no credential, as in lexers, language models and paged APIs."""
    return normalise_name(name).endswith("token") and not is_credential_token(name) and not name.isupper()


def mentions(text: str, lowered: str, cues: tuple[str, ...]) -> Iterator[Mention]:
    """Yields each name of a secret that contains one of `cues` and may have a value next to it."""
    for end in sorted(set(_name_ends(lowered, cues))):
        start = _name_start(lowered, end)
        name = text[start:end]
        if kind_of_name(name):
            for form in _forms(name, lowered[max(0, start - 60) : start], lowered[end : end + 80]):
                yield start, end, name, form


def _name_ends(lowered: str, cues: tuple[str, ...]) -> Iterator[int]:
    for cue in cues:
        at = lowered.find(cue)
        while at >= 0:
            tail = lowered[at : at + 24].replace("pass phrase", "pass_phrase")
            word = tail.removesuffix(tail.lstrip(_NAME_CHARACTERS)).rstrip("_.-")
            if word.endswith(_LAST_WORDS):
                yield at + len(word)
            at = lowered.find(cue, at + len(cue))


def _name_start(lowered: str, end: int) -> int:
    """Returns the offset at which a name starts. The word before counts if it changes the meaning, as in "API key"."""
    start = _word_start(lowered, end)
    word = lowered[start:end]
    if word not in ("key", "token", "pass", "phrase") or not lowered.endswith(" ", 0, start):
        return start
    first = _word_start(lowered, start - 1)
    if word == "token" and not normalise_name(lowered[first:end]).endswith(_CREDENTIAL_TOKENS + _HARMLESS_TOKENS):
        return start
    return first


def _word_start(lowered: str, end: int) -> int:
    window_start = max(0, end - 80)
    return window_start + len(lowered[window_start:end].rstrip(_NAME_CHARACTERS))


def _forms(name: str, before: str, after: str) -> Iterator[str]:
    """Yields each form in which a value may go with the name, judging by the text before and after it."""
    following = after.lstrip(_QUOTES_AND_MARKS + "]")
    preceding = before.rstrip(_QUOTES_AND_MARKS)
    if following.startswith(_CLOSING_TAGS):
        following = following.partition(">")[2].lstrip(_QUOTES_AND_MARKS)
    is_qualified = after.lstrip("*_`").startswith((" (", " for ")) and ":" in after[:48].partition("\n")[0]
    if following.startswith((":", "=")) or is_qualified:
        if not _starts_a_clause(name, following):
            yield "assignment"
    elif name.startswith("--") and after.startswith(" "):
        yield "flag"
    elif following.startswith("|") or preceding.endswith("|") or (following.startswith("(") and ") |" in after):
        yield "table"
    elif _is_followed_by_random_word(after):
        yield "sentence"
    if after.startswith(("</", '">', "'>")) or ("<" in before and _is_in_tag(before, after)):
        yield "element"
    if _is_name_field(before):
        yield "pair"


def _starts_a_clause(name: str, following: str) -> bool:
    """Whether a clause follows the colon, as in "the token: it expires".

    This is never true for a password, which is the only secret that can be a plain word in the middle of a line.
    """
    words = following[1:].lstrip("*_ ").split(" ", 2)
    if not following.startswith(":") or len(words) < 2:
        return False
    return len(words[0]) < 24 and words[0].isalpha() and words[1][:1].isalpha() and kind_of_name(name) != "password"


def _is_name_field(before: str) -> bool:
    """Whether the name is itself the value of a field, as in `name: DB_PASSWORD` or `--name /app/password`."""
    if "name" not in before and "key" not in before:
        return False
    # The name may be the last part of a path such as /app/password or Stripe:SecretKey.
    without_path = before.rstrip(_NAME_CHARACTERS + "/:")
    if before.endswith("/") or without_path.endswith(('="', "='", ' "')):
        before = without_path
    label = before.rstrip(_QUOTES_AND_MARKS)
    if label.endswith((":", "=")):
        return label[:-1].rstrip(_QUOTES_AND_MARKS).endswith(("name", "key"))
    return label.endswith(("--name", "--key"))


def _is_in_tag(before: str, after: str) -> bool:
    """Whether the name is that of an XML element, or the value of one of its attributes."""
    prefix = before.rpartition("<")[2]
    if prefix.endswith('="'):
        return after.startswith('" ')
    return after.startswith((">", " ")) and (not prefix or (prefix.endswith(":") and prefix[:-1].isalnum()))


def _is_followed_by_random_word(after: str) -> bool:
    """Whether the next word, or the one after "is", "was" or a dash, is long and has at least two digits."""
    words = after.lstrip("*_`").split(None, 2)
    # Lower-casing the text has turned any non-ASCII dash into a question mark.
    if words and words[0] in ("is", "was", "-", "?"):
        del words[0]
    return bool(words) and len(words[0]) >= 16 and sum(map(str.isdigit, words[0])) >= 2

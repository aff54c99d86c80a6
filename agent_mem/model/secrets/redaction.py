"""Masks credentials in text, paths and names, before they are stored or sent.

Every text passes through here, so it must be fast. Each pattern has "cues": substrings that any match needs. A pattern
is compiled, and another module of this package imported, only if the text has one of its cues. To keep the time linear,
each pattern is either bounded or unable to restart inside what it has just scanned.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

MASK = "[REDACTED]"


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


_Finding = tuple[int, int, str]  # start, end, kind

# Masking one secret can reveal another, by bringing it within reach of a bounded pattern.
_MAX_PASSES = 8

# This matches at the start of a word, or of a part of a file or branch name. In logs and URLs, the separator before it
# may be an escape such as `\n` or `%2F`.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_NO_EXTENSION = r"(?!(?:md|txt|json|ya?ml|log)\b)"

# Each row has the kind of secret, its cues and its pattern.
_PROVIDER_KEYS = (
    ("AWS key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("GitHub token", ("github_pat_",), r"github_pat_\w{22,}"),
    (
        "GitLab token",
        ("glpat-", "glrt-", "gldt-", "glptt-"),
        r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\." + _NO_EXTENSION + r"\w{2,})*",
    ),
    ("Anthropic key", ("sk-ant-",), r"sk-ant-[\w-]{20,}"),
    ("OpenAI key", ("sk-",), r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    ("Google key", ("AIza", "GOCSPX-", "ya29."), r"(?:AIza|GOCSPX-|ya29\.(?:c\.)?)[\w-]{24,}"),
    ("Slack token", ("xox", "xapp-"), r"(?:xox[abcdeprs]|xapp)-\d[A-Za-z0-9-]{9,}"),
    (
        "Stripe key",
        ("sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"),
        r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    ),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{30,}"),
    ("PyPI token", ("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    ("Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    ("SendGrid key", ("SG.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    ("DigitalOcean token", ("dop_v1_", "doo_v1_", "dor_v1_"), r"do[opr]_v1_[a-f0-9]{64}"),
    ("Docker token", ("dckr_pat_",), r"dckr_pat_[\w-]{20,}"),
    ("Groq key", ("gsk_",), r"gsk_[A-Za-z0-9]{40,}"),
    ("xAI key", ("xai-",), r"xai-[A-Za-z0-9]{40,}"),
    ("Shopify token", ("shpat_", "shpss_"), r"shp(?:at|ss)_[a-f0-9]{32}"),
    ("Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    ("age key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    (
        "JWT",
        ("eyJ",),
        # After a dash the pattern could start again inside a header, so there the header is bounded.
        r"(?:(?<![_-])eyJ[\w-]{8,}+|eyJ[\w-]{8,400}+)\.[\w-]{8,}+(?:\." + _NO_EXTENSION + r"[\w-]+)*",
    ),
)
_PROVIDER_CUES = tuple(cue for _, cues, _ in _PROVIDER_KEYS for cue in cues)

_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|(?:\\")?([^\s"'`\\]+))"""

# Each row has the kind of secret, its cues in lower case, and a pattern whose last matching group is the secret.
_SECRETS_IN_CONTEXT = (
    (
        "Slack webhook",
        ("hooks.slack.com/",),
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    ),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    ("Azure key", ("accountkey=", "sharedaccesskey="), r"(?i:AccountKey|SharedAccessKey)=([\w+/]{20,}=*)"),
    ("URL signature", ("sig=", "signature="), r"[?&](?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/=]{20,})"),
    (
        "authorization header",
        ("authorization",),
        r"""(?i)authorization[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,2}(?:bearer|basic|token) +"""
        r"(?!(?-i:[a-z]+)(?![\w~+/=-]))([\w.~+/-]*[\w~+/-]=*)",
    ),
    ("bearer token", ("bearer ",), r"(?i)\bbearer +(?=[\w.~+/-]{0,40}\d)([\w.~+/-]{15,}[\w~+/-]=*)"),
    (
        "password",
        ("curl ",),
        r"""\bcurl (?:[^\n|;]|(?<=\\)\n){0,300}?(?<=\s)(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])"""
        r"""(?:"[^"\n:]{0,99}:([^"\n]+)"|'[^'\n:]{0,99}:([^'\n]+)'|[^\s:]{0,99}:([^\s"'`\\]+))""",
    ),
    ("password", ("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;]{0,120}? -p" + _ARGUMENT),
    ("password", ("sshpass -p",), r"sshpass -p ?" + _ARGUMENT),
    (
        "password",
        ("password '", "identified by '"),
        r"(?:PASSWORD|(?i:with password|identified by)) '([^'\n]+)'",
    ),
    (
        "password",
        ("password is ",),
        r"""(?i)password is ["'`]?(?=[a-z!@#_]{1,30}\d)([\w!@#$%^&*+]{6,})(?!-)""",
    ),
    ("password", ('password is "', "password is '"), r"""(?i)password is (?:"([a-z]{4,})"|'([a-z]{4,})')"""),
)
_CONTEXT_CUES = tuple(cue for _, cues, _ in _SECRETS_IN_CONTEXT for cue in cues)

_NAME_CUES = ("pass", "pwd", "key", "secret", "token")
_COMMAND_CUES = (" -p", " -a", " -w", " --pass", " --requirepass", " -storepass", " -keypass")
_HEADERS = ("cookie", "set-cookie", "authorization")


def redact(text: str) -> Redacted:
    """Replaces each credential in `text` with MASK, and lists the kinds found. A second call finds nothing more."""
    kinds: list[str] = []
    for _ in range(_MAX_PASSES):
        is_json = text.lstrip().startswith(("{", "[")) and _is_json(text)
        text, found = _redact_json(text) if is_json else _redact_plain(text)
        if not found:
            break
        kinds += found
    return Redacted(text, tuple(dict.fromkeys(kinds)))


@lru_cache(maxsize=512)
def _masked_cached(text: str) -> str:
    return redact(text).text


def masked(text: str) -> str:
    """Returns only the text of `redact`. Short ones are cached, since authors, tags and paths repeat."""
    return _masked_cached(text) if len(text) < 60 else redact(text).text


def _redact_plain(text: str) -> tuple[str, list[str]]:
    """Masks the secrets in text that is not JSON. Returns the new text and the kinds found."""
    lowered = _lowered(text)
    kinds: list[str] = []
    # The most specific finder goes first, because it names the kind of secret most precisely.
    for find in (_private_keys, _provider_keys, _secrets_in_context, _secrets_in_protocols, _named_secrets):
        if not (findings := list(find(text, lowered))):
            continue
        pieces, position = [], 0
        for start, end, kind in sorted(findings, key=lambda finding: finding[0]):
            if MASK in text[start:end]:
                continue
            if start >= position:
                pieces += [text[position:start], MASK]
                kinds.append(kind)
            position = max(position, end)
        text = "".join(pieces) + text[position:]
        lowered = _lowered(text)
    return text, kinds


def _lowered(text: str) -> str:
    """Returns the text in lower case, with `?` for each non-ASCII character. Unlike `str.lower`, this keeps offsets."""
    return text.encode("ascii", "replace").lower().decode()


def _is_json(text: str) -> bool:
    import json

    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _redact_json(text: str) -> tuple[str, list[str]]:
    """Masks the secrets in JSON one string at a time, so that no mask swallows a quote or half of an escape."""
    import json

    kinds: list[str] = []
    lowered = _lowered(text)
    has_names = _has_any(lowered, _NAME_CUES)
    paired = _paired_values(text, lowered) if has_names and 'value"' in lowered else {}

    def redact_literal(match: re.Match[str]) -> str:
        key, separator, literal = match.groups("")
        is_string = literal.startswith('"')
        value = json.loads(literal) if is_string else literal
        name = key[1:-1]
        # The value of a header is recognised only after the header's name.
        prefix = f"{name}: " if name.lower() in _HEADERS else ""
        masked, found = _redact_plain(prefix + value) if len(value) > 5 else (value, [])
        masked = masked.removeprefix(prefix)
        if not found and has_names and MASK not in value:
            start = match.start(3) + 1 if is_string else match.start(3)
            if kind := paired.get(start) or _kind_of_field(name, value):
                masked, found = MASK, [kind]
        if not found:
            return match[0]
        kinds.extend(found)
        encoded = json.dumps(masked, ensure_ascii=literal.isascii())
        return key + separator + encoded.encode("utf-8", "backslashreplace").decode()

    string = r'"(?:[^"\\]|\\.)*+"'
    masked_text = re.sub(
        rf"(?:({string})(\s*+:\s*+))?({string}|(?<![\d.eE+-])\d{{4,}}+(?![.eE]))", redact_literal, text
    )
    return masked_text, kinds


def _paired_values(text: str, lowered: str) -> dict[int, str]:
    """Finds secrets in objects such as {"name": "DB_PASSWORD", "value": ...}. Maps each one's offset to its kind."""
    from agent_mem.model.secrets.markup import markup
    from agent_mem.model.secrets.names import mentions

    pairs = [mention for mention in mentions(text, lowered, _NAME_CUES) if mention[3] == "pair"]
    return {start: kind for start, _, kind in markup(text, pairs)}


def _kind_of_field(name: str, value: str) -> str:
    """Returns the kind of secret that a JSON field holds, or an empty string if it holds none."""
    if not _has_any(name.lower(), _NAME_CUES):
        return ""
    from agent_mem.model.secrets.names import kind_of_name
    from agent_mem.model.secrets.values import is_quoted_secret

    kind = kind_of_name(name)
    return kind if kind and is_quoted_secret(name, value) else ""


def _private_keys(text: str, lowered: str) -> Iterator[_Finding]:
    if "-----begin " not in lowered:
        return
    gap = r"(?:[\s>]|\\{1,2}[nr])"
    base64 = r"(?:[A-Za-z0-9+/=]|\\/)"
    headers = rf"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+{gap}++){{0,4}}"
    # Without an END line the key stops at the last line that reads as base64, so the prose after it stays.
    terminated = rf"(?:{gap}*+{base64}++)++(?={gap}*+-----END)"
    cut_short = rf"{base64}{{16,}}+(?:{gap}++{base64}{{16,}}+)*+(?:{gap}++{base64}{{1,15}}(?<==))?"
    begin = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    for match in re.finditer(rf"{begin}{gap}*+({headers}(?:{terminated}|{cut_short}))", text):
        yield *match.span(1), "private key"


def _provider_keys(text: str, lowered: str) -> Iterator[_Finding]:
    """Finds keys by the prefix that their provider uses. A key that ends in a run of `x` is a placeholder."""
    if not _has_any(text, _PROVIDER_CUES):
        return
    for kind, cues, pattern in _PROVIDER_KEYS:
        if any(_starts_a_word(text, cue) for cue in cues if cue in text):
            for match in re.finditer(_WORD_START + pattern, text, re.ASCII):
                if not match[0].lower().endswith("x" * 12) and not _is_made_of_words(match[0]):
                    yield *match.span(), kind


def _starts_a_word(text: str, cue: str) -> bool:
    """Whether `cue` may start a key somewhere. The `sk-` in "task-runner" is not worth compiling a pattern for."""
    at = text.find(cue)
    while at >= 0:
        before = text[max(0, at - 2) : at]
        if not (before.isascii() and before.isalpha() and before.islower()):
            return True
        at = text.find(cue, at + 1)
    return False


def _is_made_of_words(key: str) -> bool:
    """Whether a match is ordinary words and not a key, like the branch name `sk-admin-dashboard-redesign-v2`."""
    words = key.replace("_", "-").split("-")
    return key.islower() and all(len(word) <= 4 or (word.isalpha() and len(word) <= 15) for word in words)


def _secrets_in_context(text: str, lowered: str) -> Iterator[_Finding]:
    if not _has_any(lowered, _CONTEXT_CUES):
        return
    for kind, cues, pattern in _SECRETS_IN_CONTEXT:
        if _has_any(lowered, cues):
            for match in re.finditer(pattern, text, re.ASCII):
                from agent_mem.model.secrets.values import is_description, is_placeholder

                secret = match.lastindex or 0
                is_remark = cues == ("password is ",) and is_description("password", match[secret])
                if not is_placeholder(match[secret]) and not is_remark:
                    yield *match.span(secret), kind


def _secrets_in_protocols(text: str, lowered: str) -> Iterator[_Finding]:
    has_url = "@" in text and "://" in text
    has_flag = " -" in text and _has_any(lowered, _COMMAND_CUES)
    has_cookie = "cookie:" in lowered or ("=" in text and ("cookie" in lowered or ("curl " in text and " -" in text)))
    has_netrc = "password" in text and ("machine" in text or ("default" in text and "login" in text))
    if not (has_url or has_flag or has_cookie or has_netrc):
        return
    from agent_mem.model.secrets import protocols

    if has_url:
        yield from protocols.url_passwords(text)
    if has_flag:
        yield from protocols.command_passwords(text)
    if has_cookie:
        yield from protocols.cookies(text)
    if has_netrc:
        yield from protocols.netrc_passwords(text)


def _named_secrets(text: str, lowered: str) -> Iterator[_Finding]:
    """Finds the values that go with a name such as `password` or `API_KEY`."""
    if not (cues := tuple(filter(lowered.__contains__, _NAME_CUES))):
        return
    from agent_mem.model.secrets.names import MARKUP_FORMS, mentions

    found = list(mentions(text, lowered, cues))
    if in_markup := [mention for mention in found if mention[3] in MARKUP_FORMS]:
        from agent_mem.model.secrets.markup import markup

        yield from markup(text, in_markup)
    if assigned := [mention for mention in found if mention[3] not in MARKUP_FORMS]:
        from agent_mem.model.secrets.assignments import assignments

        yield from assignments(text, assigned)


def _has_any(text: str, cues: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, cues))

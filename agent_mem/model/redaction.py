"""Masks credentials in text before it is stored.

Every saved text passes through here, so a pattern is compiled only once the text shows one of its cues.
To stay linear in time, a pattern is bounded, or cannot start again inside what it has just scanned.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK = "[REDACTED]"


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


_Finding = tuple[int, int, str]  # start, end, kind

# A word starts here. Pasted logs and JSON write the line break before it as a literal \n.
_START = r"(?:(?<![\w-])|(?<=\\[nrt]))"

# kind, cues, pattern
_PROVIDER_KEYS = (
    ("AWS key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}\b"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("GitHub token", ("github_pat_",), r"github_pat_\w{22,}"),
    ("GitLab token", ("glpat-", "glrt-", "gldt-", "glptt-"), r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.\w{2,})*"),
    ("Anthropic key", ("sk-ant-",), r"sk-ant-[\w-]{20,}"),
    ("OpenAI key", ("sk-",), r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    ("Google key", ("AIza", "GOCSPX-", "ya29."), r"(?:AIza|GOCSPX-|ya29\.(?:c\.)?)[\w-]{24,}"),
    ("Slack token", ("xox", "xapp-"), r"(?:xox[abcdeprs]|xapp)-\d[A-Za-z0-9-]{9,}"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{30,}"),
    ("PyPI token", ("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    ("Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    ("SendGrid key", ("SG.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    ("DigitalOcean token", ("_v1_",), r"do[opr]_v1_[a-f0-9]{64}"),
    ("Docker token", ("dckr_pat_",), r"dckr_pat_[\w-]{20,}"),
    ("Groq key", ("gsk_",), r"gsk_[A-Za-z0-9]{40,}"),
    ("xAI key", ("xai-",), r"xai-[A-Za-z0-9]{40,}"),
    ("Shopify token", ("shpat_", "shpss_"), r"shp(?:at|ss)_[a-f0-9]{32}"),
    ("Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    ("age key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("JWT", ("eyJ",), r"eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+)*"),
)

_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|(?:\\")?([^\s"'`\\]+))"""

# kind, lower-case cues, and a pattern whose last matching group is the secret
_SECRETS_IN_CONTEXT = (
    (
        "Slack webhook",
        ("hooks.slack.com/",),
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    ),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    ("Azure key", ("accountkey=", "sharedaccesskey="), r"(?i:AccountKey|SharedAccessKey)=([\w+/]{20,}=*)"),
    ("URL signature", ("sig=", "signature="), r"[?&](?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/=]{20,})"),
    ("password", ("://",), r"""://[^\s/:"\\]{0,256}+:([^\s/"\\]{1,512})@(?=[\w\[$<{])"""),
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

# How a name ends, once lower-cased and without separators, and what it then holds.
_SECRET_NAMES = (
    ("password", ("password", "passwd", "passphrase", "pwd", "dbpass", "smtppass", "adminpass")),
    ("API key", ("apikey", "accesskey", "authkey", "licensekey", "subscriptionkey")),
    (
        "secret",
        ("secret", "secretkey", "secretkeybase", "privatekey", "signingkey", "encryptionkey", "masterkey"),
    ),
    ("token", ("token",)),
)
_NAME_CUES = ("pass", "pwd", "key", "secret", "token")
_CREDENTIAL_TOKENS = ("accesstoken", "apitoken", "authtoken", "bottoken", "refreshtoken", "sessiontoken")

_ASSIGNED_NAME = r"""(?<![\w.-])([\w.-]++)(?:\\?["']\]?)?([ \t]*+(?::=|=>|=(?!=)|:(?!:))[ \t]*+)"""
_FLAG_NAME = r"(?<![\w-])(--[\w-]++)( ++)(?!-)"
# An optional type and string prefix before a quoted value; or else a bare value.
_VALUE = (
    r"""(?:\w{1,20} = )?[br]?(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|\\"([^"\n]*?)\\"|`([^`\n]*+)`)"""
    r"""|(?P<bare>(?:[^\s"'`\\,;&()\[\]{}<>]|&(?![\w.-]{1,40}=|&|\s))++)"""
)
_PLACEHOLDER = (
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+)$|\$$|[$#%]?[{(]|<|%\w+%$|%s$"
    r"|[*.•…_-]+$|(?:~|\.\.?)?/[a-z.]+(?:/|$)"
    r"|(?i:\[?redacted|(?:your|my)[ _-]|.{0,24}(?:x{5}|\*{3}|\.{3}|…)|x{3,}$|(?:pass(?:word)?|pwd)$)"
)
_NOT_VALUES = frozenset(
    {"true", "false", "null", "none", "nil", "undefined", "yes", "no", "required", "optional", "empty"}
    | {"str", "string", "bytes", "int", "bool", "boolean", "number", "any", "text", "await", "new"}
)
_WORDS_AFTER_A_FLAG = frozenset(
    {"flag", "option", "argument", "parameter", "switch", "value", "is", "was", "has", "and", "or", "but"}
    | {"to", "on", "in", "for", "with", "from", "as", "if", "when", "instead", "the", "a", "so", "because"}
    | {"takes", "needs", "does", "must", "should", "can", "will", "only", "now", "not"}
)
# After `password =` or `password:`, these are a variable's name or a remark about the password.
_ORDINARY_WORD = (
    r"(?i:.*(?:passw|pwd|hash|crypt|cred|ed$|ing$))|[a-z]+[A-Z]|(?i:pass|value|input|data|plain|plaintext|digest|entry"
    r"|result|candidate|current|default|field|line|answer|attempt|guess|other|lambda|yield|unknown|never|object|unset"
    r"|varchar|char|blank|same|see|ask|check|look|use|reset|sent|kept|only|not|wrong|invalid|incorrect|valid|weak|strong"
    r"|hidden|broken|works|fails|done|todo|random|mandatory|vault|keychain|bitwarden|lastpass|argon|case|error)$"
)


def redact(text: str) -> Redacted:
    """Replace each credential in `text` with MASK, and name the kinds found."""
    if text.lstrip().startswith(("{", "[")) and _is_json(text):
        return _redact_json(text)
    return _redact_plain(text)


def _redact_plain(text: str) -> Redacted:
    lowered = text.lower()
    kinds: list[str] = []
    # The most specific finder goes first, since it gives the best name.
    for find in (_private_keys, _provider_keys, _secrets_in_context, _assignments):
        pieces, done = [], 0
        for start, end, kind in sorted(find(text, lowered), key=lambda finding: finding[0]):
            if start >= done:
                pieces += [text[done:start], MASK]
                kinds.append(kind)
            done = max(done, end)
        text = "".join(pieces) + text[done:]
    return Redacted(text, tuple(dict.fromkeys(kinds)))


def _is_json(text: str) -> bool:
    import json

    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _redact_json(text: str) -> Redacted:
    """Redact string by string, so that no mask swallows a quote or half an escape."""
    import json

    kinds: list[str] = []

    def redact_literal(match: re.Match[str]) -> str:
        key, separator, literal = match.groups("")
        value = json.loads(literal) if literal.startswith('"') else literal
        name = key[1:-1]
        masked, found = _redact_plain(value) if len(value) > 5 else (value, ())
        kind = _kind_of_name(name)
        if not found and kind and _is_quoted_secret(name, value):
            masked, found = MASK, (kind,)
        if not found:
            return match[0]
        kinds.extend(found)
        encoded = json.dumps(masked, ensure_ascii=literal.isascii())
        return key + separator + encoded.encode("utf-8", "backslashreplace").decode()

    string = r'"(?:[^"\\]|\\.)*+"'
    masked_text = re.sub(
        rf"(?:({string})(\s*+:\s*+))?({string}|(?<![\d.eE+-])\d{{4,}}+(?![.eE]))", redact_literal, text
    )
    return Redacted(masked_text, tuple(dict.fromkeys(kinds)))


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
    for kind, cues, pattern in _PROVIDER_KEYS:
        if _has_any(text, cues):
            for match in re.finditer(_START + pattern, text, re.ASCII):
                if not match[0].lower().endswith("x" * 12):
                    yield *match.span(), kind


def _secrets_in_context(text: str, lowered: str) -> Iterator[_Finding]:
    for kind, cues, pattern in _SECRETS_IN_CONTEXT:
        if _has_any(lowered, cues):
            for match in re.finditer(pattern, text, re.ASCII):
                secret = match.lastindex or 0
                if not _is_placeholder(match[secret]):
                    yield *match.span(secret), kind


def _assignments(text: str, lowered: str) -> Iterator[_Finding]:
    if not _has_any(lowered, _NAME_CUES):
        return
    for cues, pattern in ((("=", ":"), _ASSIGNED_NAME), (("--",), _FLAG_NAME)):
        if not _has_any(text, cues):
            continue
        scanned = 0
        for target in re.finditer(pattern, text):
            kind = _kind_of_name(target[1]) if target.start() >= scanned else None
            value = re.compile(_VALUE).match(text, target.end()) if kind else None
            if not kind or not value:
                continue
            start, end = value.span(value.lastindex or 0)
            if value["bare"]:
                scanned = end
                end = start + len(value["bare"].rstrip(".:"))
                is_secret = _is_bare_secret(target, text[start:end])
            else:
                # In `input("Password: ") + f("x")` the quote closes a string rather than opening one.
                is_secret = text[start] not in " ),;" and _is_quoted_secret(target[1], text[start:end])
            if is_secret:
                yield start, end, kind


def _has_any(text: str, cues: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, cues))


def _squashed(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(".", "")


def _kind_of_name(name: str) -> str | None:
    if name.endswith("_PASS"):
        return "password"
    squashed = _squashed(name)
    return next((kind for kind, endings in _SECRET_NAMES if squashed.endswith(endings)), None)


def _is_placeholder(value: str) -> bool:
    return not value or value.lower() in _NOT_VALUES or re.match(_PLACEHOLDER, value) is not None


def _may_be_other_token(name: str) -> bool:
    """Lexers, language models and paged APIs have tokens too."""
    squashed = _squashed(name)
    return squashed.endswith("token") and not squashed.endswith(_CREDENTIAL_TOKENS) and not name.isupper()


def _looks_generated(value: str) -> bool:
    if len(value) < 6 or " " in value:
        return False
    return re.search(r"\d|.[!@#$%^*+].", value) is not None or (len(value) >= 24 and value.isalpha())


def _names_a_secret(value: str) -> bool:
    """True for `db_password`, `API_KEY` or `fs.secret.key`: where a secret is kept, not the secret."""
    return _kind_of_name(value) is not None and re.fullmatch(r"[A-Za-z_.]+|[a-z]\w*\.[\w.-]+", value) is not None


def _is_quoted_secret(name: str, value: str) -> bool:
    if _is_placeholder(value) or MASK in value or "${" in value or value.startswith("-----BEGIN"):
        return False
    if _may_be_other_token(name):
        return _looks_generated(value)
    if " " in value:  # A passphrase, unless it is a label such as "Enter your password".
        return _kind_of_name(name) == "password" and "password" not in value.lower()
    return not (_names_a_secret(value) and _has_any(value, ("_", ".")))


def _is_bare_secret(target: re.Match[str], value: str) -> bool:
    """Judge an unquoted value, which could as well be a variable, a type or the next word of a sentence."""
    text, name, operator = target.string, target[1], target[2]
    end = target.end() + len(value)
    before, after = text[max(0, target.start() - 40) : target.start()], text[end : end + 1]
    is_shell = operator == "=" and (name.isupper() or name.startswith("-"))
    if _is_placeholder(value) or text.startswith(("(", "[", "<", "{", "..."), end):
        return False
    if operator != "=" and re.fullmatch(r"[a-z]+=\w+", value):  # A log line: "TOKEN: code=82"
        return False
    if _names_a_secret(value) and not (operator == "=" and value.lower() == "secret" and after not in (",", ")")):
        return False
    if re.fullmatch(r"[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w{0,30})+!?|[A-Z]+(?:_[A-Z0-9]+)+", value):
        return False
    if not is_shell and re.fullmatch(r"[a-z]+(?:_[a-z]+)+|(?:[A-Z][a-z]+\d{0,3})+[A-Z][a-z]+", value):
        return False
    if _looks_generated(value):
        return True
    if _may_be_other_token(name) or not any(map(str.isalnum, value)):
        return False
    ends_line = after in ("", "\r", "\n")
    if operator == "=":
        is_keyword_argument = after in (",", ")") and before.rstrip().endswith(("(", ","))
        return is_shell or not is_keyword_argument
    if operator.isspace():
        return value.lower() not in _WORDS_AFTER_A_FLAG and not value.isupper()
    is_yaml_line = operator.strip() == ":" and ends_line and not before.rpartition("\n")[2].strip(" \t-")
    if _kind_of_name(name) == "password" and _is_plain_password(target, value):
        return True
    return is_yaml_line and not value.istitle()


def _is_plain_password(target: re.Match[str], value: str) -> bool:
    """A mere word after `password =` or `password:` counts, unless what is around it reads as code or a sentence."""
    text, name, operator = target.string, target[1], target[2].strip()
    if operator not in ("=", ":") or not 4 <= len(value) <= 64 or name.lower() in ("pwd", "oldpwd"):
        return False
    if not value.isalpha() or re.match(_ORDINARY_WORD, value) or re.match(r"(?:self|this|cls|user)\.", name):
        return False
    end = target.end() + len(value)
    before, after = text[max(0, target.start() - 400) : target.start()], text[end : end + 40]
    line = before.rpartition("\n")[2]
    is_declared = re.search(r"(?:\b(?:const|let|var|val|[sS]tring) |\$|->)$", line)
    is_in_brackets = re.search(r"(?:\{|\w\()[^(){}]*$", before)
    is_variable = any(bound in before for bound in (f"{value} =", f"({value}", f" {value})", f"for {value} in"))
    is_annotation = operator == ":" and value.istitle() and not line.strip()
    ends_clause = re.match(r"""[ \t]*(?:[\r\n#]|$)|[`"')]|\.(?!\S)|[,;] \w| (?:for|on|and|\() ?\w""", after)
    return bool(ends_clause) and not (is_declared or is_in_brackets or is_variable or is_annotation)

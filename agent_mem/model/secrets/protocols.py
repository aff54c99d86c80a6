"""Finds secrets that have no name of their own: in URLs, command lines, cookies and netrc files."""

import re
from collections.abc import Iterator

from agent_mem.model.secrets.values import WORDS_AFTER_A_FLAG, Finding, is_placeholder, is_reference, looks_generated

_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|(?:\\")?([^\s"'`\\]+))"""
# This matches the arguments of one command. It stops at another command, or at the next clause of a sentence.
_SAME_COMMAND = r"(?:(?!&&| (?:then|and|run|mkdir|ssh) )[^\n|;`]|(?<=\\)\n){0,300}?(?<=\s)"
_REGISTRY_CLIENTS = "docker|podman|buildah|nerdctl|skopeo|oras|crane|cosign|helm|az|oc|cf|ibmcloud|fly|finch|regctl"

# Each row has a cue for a command, the command's password flag, and a pattern for the command.
_PASSWORD_FLAGS = (
    (" login", "-p", rf"(?:{_REGISTRY_CLIENTS})(?: registry| acr| auth| -\S{{1,20}} \S{{1,80}})? login"),
    ("-cli", "-a", r"(?:redis|valkey|keydb)-cli"),
    ("-cli", "--pass", r"(?:redis|valkey|keydb)-cli"),
    ("redis-", "-a", r"redis-benchmark"),
    ("redis-", "--requirepass", r"redis-server"),
    ("mongo", "-p", r"mongo(?:sh|dump|restore|export|import|stat|top|files)?"),
    ("cqlsh", "-p", r"cqlsh"),
    ("cypher-shell", "-p", r"cypher-shell"),
    ("rabbitmqadmin", "-p", r"rabbitmqadmin"),
    ("influx", "-password", r"influx"),
    ("sqlcmd", "-P", r"sqlcmd"),
    ("bcp", "-P", r"bcp"),
    ("mosquitto_", "-P", r"mosquitto_[ps]ub"),
    ("ipmitool", "-P", r"ipmitool"),
    ("zip", "-P", r"(?:un)?zip"),
    ("ldap", "-w", r"ldap(?:search|add|modify|delete|whoami|passwd)"),
    ("keytool", "-storepass", r"keytool"),
    ("keytool", "-keypass", r"keytool"),
)

_DATABASE_SCHEMES = ("postgres", "mysql", "mariadb", "mongodb", "redis", "amqp", "mssql", "sqlserver")
_PORT = r"(?:\d{1,5}|(?i:\$?\w*port)|\$[A-Z_]+)[/?#]"
_CERTAIN_HOST = r"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(?::\d+)?(?:[/?#]|$)"

_COOKIE_HEADER = r"""(?i:cookie)[\\"'*_`\]]{0,3} ?[:=,][*_`]{0,3} ?[\\"'`\[]{0,3}|--cookie[ =][\\"']{0,2}"""
_COOKIE = r""" ?([\w.$%\[\]-]{1,80}+)(?:=(?:\\?"(?=[^\s";]{1,4000}+"))?([^\s;"'`\\]*+)(?:\\?"(?=;))?)?(;)?"""
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite", "priority")
_CREDENTIAL_COOKIES = ("sess", "sid", "auth", "token", "jwt", "csrf", "xsrf", "remember", "secret")

_NETRC_GAP = r"(?:\s|\\[nrt]){1,80}+"
_NETRC_WORD = r"[^\s\\]{1,256}+"
_NETRC = (
    rf"(?:machine{_NETRC_GAP}(?P<host>{_NETRC_WORD})|default(?={_NETRC_GAP}login))"
    rf"(?P<login>{_NETRC_GAP}(?:login|account|port){_NETRC_GAP}{_NETRC_WORD}){{0,3}}{_NETRC_GAP}password{_NETRC_GAP}"
)


def url_passwords(text: str) -> Iterator[Finding]:
    """Finds the password in `scheme://user:password@host`."""
    for match in re.finditer(r"""://(?=(?!\[)([^\s/:"\\]{0,256}+):([^\s"\\]{1,512})@[\w\[$<{])""", text):
        scheme = text[max(0, match.start() - 24) : match.start()].rpartition(" ")[2].lower()
        rest = text[match.start(2) : match.end(2) + 80].split(None, 1)[0]
        is_database = any(name in scheme for name in _DATABASE_SCHEMES)
        password = rest[: _password_length(rest, len(match[2]), is_database)]
        is_digest = rest.startswith("@sha256:", len(password))
        if not is_digest and _is_url_password(scheme, match[1], password, is_database):
            yield match.start(2), match.start(2) + len(password), "password"


def _password_length(rest: str, last_at: int, is_database: bool) -> int:
    """Returns the offset of the `@` that ends the password. The password, path and query may all contain others."""
    at = rest.index("@")
    while at < last_at:
        following = rest.index("@", at + 1)
        between = rest[at + 1 : following]
        # A database's name has no `@`, but the path of a web page may.
        starts_with_host = not is_database and re.match(_CERTAIN_HOST, between + "@")
        if starts_with_host or re.search(r"/$|[?&]\w+=|://|:\d+/", between):
            break
        at = following
    return at


def _is_url_password(scheme: str, user: str, password: str, is_database: bool) -> bool:
    """Whether `user:password` is a credential, and not a host and port followed by a path or query with an `@`."""
    if is_placeholder(password):
        return False
    if re.match(_PORT, password):
        is_host = "." in user or user == "localhost" or re.search(r"[?&;]\w+=", password)
        return is_database and not is_host
    if "/" not in password or is_database:
        return True
    is_drive = len(user) == 1 and password.startswith("/") and "http" not in scheme
    return not (is_drive or user.startswith("git@") or "://" in password)


def command_passwords(text: str) -> Iterator[Finding]:
    """Finds the value of a known command's password flag, as in `docker login -p X`."""
    for cue, flag, command in _PASSWORD_FLAGS:
        if cue not in text or f" {flag}" not in text:
            continue
        # A short flag needs no space before its value, but then the value must not look like the rest of a long flag.
        separator = r"(?:[ =] *+|(?![a-z-]+(?![^\s=])))" if len(flag) == 2 else r"[ =] *+"
        for match in re.finditer(rf"\b{command}(?= ){_SAME_COMMAND}{flag}{separator}(?!-){_ARGUMENT}", text):
            group = match.lastindex or 0
            value = match[group]
            is_port_mapping = re.fullmatch(r"(?:[\d.]+:)?\d+:\d+(?:/\w+)?[.,]?", value)
            if not (is_placeholder(value) or is_port_mapping or value.rstrip(".,") in WORDS_AFTER_A_FLAG):
                yield *match.span(group), "password"


def cookies(text: str) -> Iterator[Finding]:
    """Finds secret values in cookie headers and in curl's cookie options."""
    pattern = _COOKIE_HEADER
    if "curl " in text:
        pattern += rf"""|\bcurl(?= ){_SAME_COMMAND}-[a-zA-Z]{{0,4}}b ?[\\"']{{0,2}}"""
    scanned_to = 0
    for header in re.finditer(pattern, text):
        if header.start() < scanned_to:
            continue
        scanned_to = header.end()
        while cookie := re.compile(_COOKIE).match(text, scanned_to):
            scanned_to = cookie.end()
            value = (cookie[2] or "").rstrip(".,)*")
            is_shortened = "..." in cookie[0]
            if not is_shortened and _is_secret_cookie(cookie[1].lower(), value):
                yield cookie.start(2), cookie.start(2) + len(value), "cookie"
            elif cookie[2] is None and _is_unnamed_cookie(header[0], cookie[1].rstrip(".")):
                yield cookie.start(1), cookie.start(1) + len(cookie[1].rstrip(".")), "cookie"
            if not cookie[3]:
                break


def _is_unnamed_cookie(header: str, value: str) -> bool:
    """Whether a word without `=` is a cookie's value. After `curl -b`, it is a file's name."""
    is_header = header.lower().startswith("cookie") and ":" in header
    return is_header and len(value) >= 10 and value.isalnum() and looks_generated(value)


def _is_secret_cookie(name: str, value: str) -> bool:
    if not value or name in _COOKIE_ATTRIBUTES or is_placeholder(value) or is_reference(value):
        return False
    if value.lower() in ("value", "deleted", "token", name) or "${" in value:
        return False
    if any(word in name for word in _CREDENTIAL_COOKIES):
        return len(value) > 2
    return looks_generated(value)


def netrc_passwords(text: str) -> Iterator[Finding]:
    """Finds the password in `machine HOST login USER password X`."""
    for match in re.finditer(_NETRC + _ARGUMENT, text):
        group = match.lastindex or 0
        value = match[group]
        # Prose can have the same words in the same order: "The machine needs login and password reset".
        before = text[max(0, match.start() - 40) : match.start()].rstrip(" \t")
        starts_entry = not before or before.endswith(("\n", "\\n", "`", '"', "'", ":"))
        is_entry = "." in (match["host"] or "") or (starts_entry and bool(match["login"]))
        if (is_entry or looks_generated(value)) and not is_placeholder(value) and value not in WORDS_AFTER_A_FLAG:
            yield *match.span(group), "password"

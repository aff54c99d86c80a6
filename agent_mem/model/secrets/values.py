"""Decides whether the value next to a secret's name is the secret itself, or only describes it."""

import re

from agent_mem.model.secrets.names import is_credential_token, kind_of_name, may_be_other_token, normalise_name

Finding = tuple[int, int, str]  # start, end, kind

QUOTED = r""""((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|\\"([^"\n]*?)\\\""""

_PLACEHOLDER = (
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+)$|\$$|[$#%]?[{(]|<|%\w+%$|%s$"
    r"|[*.•…_-]+$|(?:~|\.\.?)?/[a-z.]+(?:/|$)"
    r"|(?i:\[?redacted|(?:your|my)[ _-]|.{0,24}(?:x{5}|\*{3}|\.{3}|…)|x{3,}$|(?:pass(?:word)?|pwd)$)"
)
_NOT_VALUES = frozenset(
    {"true", "false", "null", "none", "nil", "undefined", "yes", "no", "required", "optional", "empty", "n/a"}
    | {"str", "string", "bytes", "int", "bool", "boolean", "number", "any", "text", "await", "new", "bearer"}
    | {"1password", "regcred"}
)
WORDS_AFTER_A_FLAG = frozenset(
    {"flag", "option", "argument", "parameter", "switch", "value", "is", "was", "has", "and", "or", "but"}
    | {"to", "on", "in", "for", "with", "from", "as", "if", "when", "instead", "the", "a", "so", "because"}
    | {"takes", "needs", "does", "must", "should", "can", "will", "only", "now", "not"}
    | {"leaks", "exposes", "prints", "shows", "puts", "warns", "prompts", "fails", "works"}
)
# After `password =` or `password:`, these are a variable's name or a remark about the password.
_ORDINARY_WORD = (
    r"(?i:.*(?:passw|pwd|hash|crypt|cred|ed$|ing$))|[a-z]+[A-Z]|(?i:pass|value|input|data|plain|plaintext|digest|entry"
    r"|result|candidate|current|default|field|line|answer|attempt|guess|other|lambda|yield|unknown|never|object|unset"
    r"|varchar|char|blank|same|see|ask|check|look|use|reset|sent|kept|only|not|wrong|invalid|incorrect|valid|weak|strong"
    r"|hidden|broken|works|fails|done|todo|random|mandatory|vault|keychain|bitwarden|lastpass|argon|case|error)$"
)
# The allowed numbers are listed, so that a password such as `rsa4711` is not mistaken for an algorithm.
_ALGORITHM = (
    r"(?>(?:argon|[bs]crypt|yescrypt|pbkdf|hkdf|hmac|sha|md|blake|keccak|ripemd|crc|aes|3?des|rc|blowfish|twofish"
    r"|camellia|x?chacha|x?salsa|poly|fernet|rsa|ec(?:dsa|dhe?)?|eddsa|dsa|ed|x|curve|secp|nistp|prime|[hrep]s|[ap](?=-?\d{3})"
    r"|base|utf|uuid|jw[tesk]|paseto|oauth|oidc|saml|[th]otp|pkcs|pem|tls|scram|ssh|fido|gcm|cbc|ctr|ccm|xts|siv|kw"
    r"|oaep|pss|hex|hashed|encoded|encrypted|signed|salted|with|bits?|url|crypt"
    r"|ml-(?:kem|dsa)|kyber)"
    r"(?:[-_.#]?v?(?:25519|1305|[12]024|2048|3072|4096|128|160|192|224|256|384|448|509|512|521|768|12|16|20|32|58|64|[1-8])"
    r"(?:(?:id|[idbs]|[krv]1)(?![a-z]))?){0,2}(?:[-_/+ ]|(?<=\d)|$|(?=with|sha|rsa|ec)))+"
)
_MEASURE = (
    r"(?:[~≥≤]|m(?:in|ax)-?)?(?:(?:\d{1,3}(?:[.-]\d{1,3})?|1024|2048|4096|8192|1440|\d{2,7}00)[-_ ]?"
    r"(?:ms|[smhdwyk]|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week"
    r"|wk|mo(?:nth)?|y(?:ea)?r|bit|byte|char(?:acter)?|digit|word|token|round)s?|[kmgt]i?b|[kmg]i|px|r?em)){1,3}\+?"
    r"(?:[-_/][a-z]{2,10})?|p(?=t?\d)(?:\d{1,3}[ymwd])*(?:t(?:\d{1,4}[hms])+)?|\d{4}-\d\d-\d\d|v?\d{1,2}(?:\.\d{1,2}){2}"
)
_LOCATION = (
    r"[\w./-]+\.(?:pem|key|crt|p12|pfx|jks|gpg|json|ya?ml|toml|env|txt|md|py|[jt]s)|id_(?:rsa|ecdsa|ed25519)"
    r"|arn:aws[\w:/-]+|(?:op|vault)://[\w/.-]+|projects/[\w-]+/secrets/[\w/-]+"
)
_NAME_PART = r"(?:[a-z]{1,16}|\d{1,3}|20\d\d|\d000|[vh]\d{1,2}|\dxl|k[38]s|s3|ec2|oauth2|auth0|x509)"
_RESOURCE_WORDS = frozenset({"tls", "cert", "certs", "certificate", "creds", "credentials", "keystore", "kubeconfig"})
_INFRASTRUCTURE_WORDS = frozenset(
    {"kubernetes", "k8s", "aws", "gcp", "azure", "vault", "docker", "registry", "pull", "ingress", "cluster", "config"}
    | {"db", "database", "postgres", "mysql", "redis", "api", "app", "auth", "service", "prod", "production", "staging"}
)
# Helm charts and manifests use these keys for the name of a Secret object.
_REFERRING_NAMES = ("existingsecret", "tlssecret", "pullsecret", "certsecret", "k8ssecret", "kubernetessecret")


def is_placeholder(value: str) -> bool:
    """Whether the value only fills the place of a secret, as `$VAR`, `<your-key>`, `***` and `null` do."""
    return not value or value.lower() in _NOT_VALUES or re.match(_PLACEHOLDER, value) is not None


def looks_generated(value: str) -> bool:
    """Whether the value is unlike a word: it has a digit or an inner symbol, or is a very long run of letters."""
    if len(value) < 6 or " " in value:
        return False
    return re.search(r"\d|.[!@#$%^*+].", value) is not None or (len(value) >= 24 and value.isalpha())


def looks_random(value: str) -> bool:
    """Whether the value is long and mixes letters with digits.

    This is stricter than `looks_generated`, and is used for a value that is merely near a secret's name.
    """
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~-]+", value, re.ASCII):
        return False
    return any(len(re.findall(r"\d+", run)) >= 2 for run in re.findall(r"[A-Za-z0-9]{12,}", value))


def may_be_password_word(value: str) -> bool:
    return 4 <= len(value) <= 64 and value.isalpha() and not re.match(_ORDINARY_WORD, value)


def names_a_secret(value: str) -> bool:
    """Whether the value is the name of a secret, such as `db_password`, `API_KEY` or `fs.secret.key`."""
    return bool(kind_of_name(value)) and re.fullmatch(r"[A-Za-z_.]+|[a-z]\w*\.[\w.-]+", value) is not None


def is_reference(value: str) -> bool:
    """Whether the value is an attribute such as `settings.key`, or a constant such as `DB_URL`."""
    return re.fullmatch(r"[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w{0,30})+!?|[A-Z]+(?:_[A-Z0-9]+)+", value) is not None


def is_identifier(value: str) -> bool:
    """Whether the value is a name of several words in snake_case or PascalCase."""
    return re.fullmatch(r"[a-z]+(?:_[a-z]+)+|(?:[A-Z][a-z]+\d{0,3})+[A-Z][a-z]+", value) is not None


def is_description(name: str, value: str, *, is_quoted: bool = False) -> bool:
    """Whether the value is an algorithm, a duration, a size, a location, a resource's name or a public address."""
    if len(value) > 200:
        return False
    lowered = value.lower()
    if kind_of_name(name) == "token" and not is_credential_token(name) and _is_public_token(name, lowered):
        return True
    if _is_measure(lowered) or _is_algorithm(lowered):
        return True
    if value.isalnum():
        return False
    return re.fullmatch(_LOCATION, value) is not None or _is_resource_name(name, value, is_quoted)


def _is_public_token(name: str, value: str) -> bool:
    # An Ethereum address has 40 digits. A private key has 64.
    if value.startswith("0x"):
        return re.fullmatch(r"0x[0-9a-f]{40}", value) is not None
    # This matches a colour, a shade such as `gray500`, a round number or a price.
    pattern = r"#[0-9a-f]{6,8}|[a-z]*\d00|\d{1,4}000|\$[\d.]+"
    return may_be_other_token(name) and re.fullmatch(pattern, value) is not None


def _is_measure(value: str) -> bool:
    return value.lstrip("~≥≤ptvminax-")[:1].isdigit() and re.fullmatch(_MEASURE, value) is not None


def _is_algorithm(value: str) -> bool:
    return 3 <= len(value) <= 40 and re.fullmatch(_ALGORITHM, value) is not None


def _is_resource_name(name: str, value: str, is_quoted: bool) -> bool:
    """Whether the value is a resource's name, such as `kubernetes-tls-cert`.

    Its words and its key's name distinguish it from a passphrase such as `correct-horse-battery-staple`.
    """
    if not re.fullmatch(rf"(?:--|\$)?{_NAME_PART}(?:[-_./]{_NAME_PART})+", value):
        return False
    words = re.findall(r"[a-z0-9]+", value)
    if _RESOURCE_WORDS.intersection(words) or normalise_name(name).endswith(_REFERRING_NAMES):
        return True
    if name.isupper() or all(map(str.isdigit, words)) or words[0] in ("super", "top", "change"):
        return False
    if normalise_name(value).endswith(normalise_name(name)) and kind_of_name(name) != "password" and not is_quoted:
        return True
    if normalise_name(name) != "secret" and not may_be_other_token(name):
        return False
    if _INFRASTRUCTURE_WORDS.intersection(words) or "/" in value:
        return True
    return sum(map(str.isalpha, words)) <= 3 and (may_be_other_token(name) or not is_quoted)


def is_quoted_secret(name: str, value: str) -> bool:
    """Whether a value that is certainly data, such as a string in code or the text of an XML element, is a secret."""
    if is_placeholder(value) or "${" in value or value.startswith("-----BEGIN"):
        return False
    if may_be_other_token(name):
        is_secret = looks_generated(value)
    elif " " in value:  # A passphrase, unless it is a label such as "Enter your password".
        is_secret = kind_of_name(name) == "password" and "password" not in value.lower()
    else:
        is_secret = not (names_a_secret(value) and not value.isalpha())
    return is_secret and not is_description(name, value, is_quoted=True)


def is_documented_secret(name: str, value: str, *, allows_word: bool) -> bool:
    """Whether a table cell or a code span is a secret. More often it holds a type, a variable or a remark.

    With `allows_word`, a plain word can count as a password.
    """
    if " " in value or is_placeholder(value) or names_a_secret(value) or is_reference(value) or is_identifier(value):
        return False
    if re.fullmatch(r"[A-Za-z_][\w.]*[(\[<].*[)\]>]|\[.*\)|https?://[^?]*|[A-Z_]+=\D*", value):
        return False
    is_word = allows_word and kind_of_name(name) == "password" and may_be_password_word(value)
    return (is_word or looks_generated(value)) and not is_description(name, value)

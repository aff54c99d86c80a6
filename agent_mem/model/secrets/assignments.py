"""Finds the secret in `name = value`, `**Name:** value` and `--name value`, and after its name in a sentence."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_mem.model.secrets.names import Mention, kind_of_name, may_be_other_token
from agent_mem.model.secrets.values import (
    QUOTED,
    WORDS_AFTER_A_FLAG,
    Finding,
    is_description,
    is_documented_secret,
    is_identifier,
    is_placeholder,
    is_quoted_secret,
    is_reference,
    looks_generated,
    looks_random,
    may_be_password_word,
    names_a_secret,
)

# This matches Markdown emphasis, backticks and closing HTML tags.
_MARKS = r"(?:[*_~`]|</[a-z]{1,6}>){1,5}+"
# These patterns match what comes between a name and its value, for each form of mention.
_SEPARATORS = {
    "assignment": (
        rf"""_*+(?:\\?["']\]?|(?P<name_marks>{_MARKS}))?"""
        r"(?P<qualifier> \([^()\n]{1,40}\)[*_]{0,3}(?=:)| for(?: [\w.@`-]{1,30}){1,3}[*_]{0,3}(?=:))?"
        r"(?P<operator>[ \t]*+(?::=|=>|=(?!=)|:(?!:))[ \t]*+)"
        rf"(?P<marks>(?<=[:=])(?:{_MARKS}(?=\s)|(?<=:)\*\*(?!\*))[ \t]*+)?"
    ),
    "flag": r"(?P<operator> ++)(?!-)",
}
# This matches a quoted value (after an optional type and string prefix), a value in Markdown or HTML marks, or a bare
# one.
_VALUE = (
    rf"(?:\w{{1,20}} = )?[br]?(?:{QUOTED})"
    r"|[*_]{0,3}(?:`{1,3}+|<code>)(?P<code>(?:(?!</?code>)[^`\n])*+)(?:`|</code>)"
    r"|(?:(?<!\S=)(\*{1,3}+|_{1,2}+|~~)|<(?:b|strong|em|i)>)(?P<emphasis>[^\s*]\S{0,500}?)(?:\5(?![\w*])|</)"
    r"""|(?P<bare>(?:[^\s"'`\\,;&()\[\]{}<>]|&(?![\w.-]{1,40}=|&|\s))++)"""
)
# This matches a value that is alone on the next line, perhaps as a YAML block or in a code fence.
_VALUE_BELOW = r"(?:[|>]-?)?\s{1,40}+(?:```\w{0,12}\s{1,40}+)?`?([^\s`:=]{6,500}+={0,2})`?[ \t]*+(?:[\r\n]|$)"
_COMMON_PASSWORDS = ("admin", "dragon", "guest", "hunter", "letmein", "monkey", "qwerty", "root", "welcome")
_LONG_VARIABLE_NAME = (
    r"\w*(?:tion|sion|ment|ent|[ae]nce|ity|ous|ive|able|ical|text|string|value|input|data|name|phrase|total|buffer)s?"
    r"|(?:response|original|fallback|mnemonic|material|checksum|parameter|character|temporary|override|selected)s?"
)


class _Assignment(NamedTuple):
    """A name and a value that may be its secret, with the text before and after them."""

    name: str
    operator: str
    value: str
    before: str
    after: str
    # This is true if the name has several words or Markdown marks, which suggests prose and not code or configuration.
    is_label: bool


def assignments(text: str, mentions: Iterable[Mention]) -> Iterator[Finding]:
    """Yields the secrets that follow these mentions of a secret's name."""
    scanned_to = 0
    for name_start, name_end, name, form in mentions:
        if name_start < scanned_to:
            continue
        if form == "sentence":
            yield from _in_sentence(text, name_end, name)
            continue
        separator = re.compile(_SEPARATORS[form]).match(text, name_end)
        if not separator:
            continue
        if text.startswith(("\n", "\r", "|\n", "|-\n", ">\n", ">-\n"), separator.end()):
            yield from _on_next_line(separator, name)
        elif value := re.compile(_VALUE).match(text, separator.end()):
            if value["bare"]:
                scanned_to = value.end()
            yield from _on_same_line(separator, value, name)


def _in_sentence(text: str, name_end: int, name: str) -> Iterator[Finding]:
    """Finds the value in "the API key is X". Only its randomness distinguishes it from an ordinary next word."""
    pattern = r"""[*_`]{0,3} (?:(?:is|was|[-–—]) )?[*`"']{0,3}([\w+/=.~-]{15,2000}[\w=])(?![\w(])"""
    match = re.compile(pattern).match(text, name_end)
    if not match or (may_be_other_token(name) and not match[1].isalnum()):
        return
    if looks_random(match[1]) and is_documented_secret(name, match[1], allows_word=False):
        yield *match.span(1), kind_of_name(name)


def _on_next_line(separator: re.Match[str], name: str) -> Iterator[Finding]:
    match = re.compile(_VALUE_BELOW).match(separator.string, separator.end()) if ":" in separator["operator"] else None
    if match and is_documented_secret(name, match[1], allows_word=False):
        yield *match.span(1), kind_of_name(name)


def _on_same_line(separator: re.Match[str], match: re.Match[str], name: str) -> Iterator[Finding]:
    text, parts = separator.string, separator.groupdict("")
    start, end = match.span(match.lastindex or 0)
    name_start = separator.start() - len(name)
    before = text[max(0, name_start - 400) : name_start]
    marks = parts.get("name_marks", "") + parts.get("marks", "")
    if match["bare"]:
        end = start + len(_without_punctuation(match["bare"], before.rpartition("\n")[2] + name[0]))
    value = text[start:end]
    found = _Assignment(name, separator["operator"], value, before, text[end : end + 40], bool(marks) or " " in name)
    if not value:
        return
    if parts.get("qualifier") or ("`" in parts.get("marks", "") and match["bare"]):
        # In "set `password=` before", the next word belongs to the sentence.
        is_secret = not found.after.startswith("(") and is_documented_secret(name, value, allows_word=False)
        is_secret = is_secret and (looks_random(value) or not may_be_other_token(name))
    elif match["bare"]:
        is_secret = _is_bare_secret(found)
    elif value[0] in " ),;":
        # In `input("Password: ") + f("x")` the quote closes a string rather than opening one.
        is_secret = False
    elif match["emphasis"] or (match["code"] and found.is_label and " " not in value):
        is_secret = is_documented_secret(name, value, allows_word=True)
    else:
        is_secret = is_quoted_secret(name, value) and not (match["code"] and is_reference(value))
    if is_secret:
        yield start, end, kind_of_name(name)


def _without_punctuation(value: str, line: str) -> str:
    """Removes final punctuation from a value, and any marks that close emphasis opened earlier in the line."""
    marks = "".join(mark for mark in "*_~" if f" {mark}" in f" {line}" or mark * 2 in line)
    return value.rstrip(".:" + marks)


def _is_bare_secret(found: _Assignment) -> bool:
    """Whether an unquoted value is a secret, and not a variable, a type or the next word of a sentence."""
    name, operator, value = found.name, found.operator, found.value
    if found.after.startswith(("(", "[", "<", "{", "...")) and not found.after.startswith(("</", "<br")):
        return False
    if not (looks_generated(value) or _is_word_secret(found)) or is_placeholder(value):
        return False
    if operator != "=" and re.fullmatch(r"[a-z]+=\w+", value):  # A log line: "TOKEN: code=82"
        return False
    is_the_word_secret = operator == "=" and value.lower() == "secret" and not found.after.startswith((",", ")"))
    if (names_a_secret(value) and not is_the_word_secret) or is_reference(value):
        return False
    return (_is_shell_assignment(found) or not is_identifier(value)) and not is_description(name, value)


def _is_shell_assignment(found: _Assignment) -> bool:
    return found.operator == "=" and (found.name.isupper() or found.name.startswith("-"))


def _is_word_secret(found: _Assignment) -> bool:
    """Whether an unquoted value that does not look generated is a secret, judging by its context."""
    name, operator, value, before, after, is_label = found
    if may_be_other_token(name) or not any(map(str.isalnum, value)):
        return False
    if operator == "=" and not is_label:
        is_keyword_argument = after.startswith((",", ")")) and before.rstrip().endswith(("(", ","))
        return _is_shell_assignment(found) or not is_keyword_argument
    if operator.isspace():
        return value.lower() not in WORDS_AFTER_A_FLAG and not value.isupper()
    if kind_of_name(name) == "password" and _is_plain_password(found):
        return True
    is_whole_line = after[:1] in ("", "\r", "\n") and not before.rpartition("\n")[2].strip(" \t-")
    return operator.strip() == ":" and is_whole_line and not is_label and not value.istitle()


def _is_plain_password(found: _Assignment) -> bool:
    """Whether a plain word after `password =` or `password:` is a password, and not part of code or a sentence."""
    name, value, before, operator = found.name, found.value, found.before, found.operator.strip()
    if operator not in ("=", ":") or name.lower() in ("pwd", "oldpwd") or not may_be_password_word(value):
        return False
    if name.startswith(("self.", "this.", "cls.", "user.")) or (operator == "=" and not _is_config_line(found)):
        return False
    line = before.rpartition("\n")[2]
    is_declared = re.search(r"(?:\b(?:const|let|var|val|[sS]tring) |\$|->)$", line)
    is_in_brackets = re.search(r"(?:\{|\w\()[^(){}]*$", before)
    is_variable = any(binding in before for binding in (f"{value} =", f"({value}", f" {value})", f"for {value} in"))
    is_annotation = operator == ":" and value.istitle() and not line.strip() and not found.is_label
    ends_clause = re.match(r"""[ \t]*(?:[\r\n#]|$)|[`"')*_<]|\.(?!\S)|[,;] \w| (?:for|on|and|\() ?\w""", found.after)
    return bool(ends_clause) and not (is_declared or is_in_brackets or is_variable or is_annotation)


def _is_config_line(found: _Assignment) -> bool:
    """Whether `password = word` is a line of configuration. In code, the word would be a variable."""
    if found.is_label or found.name.count(".") > 1 or found.value.lower() in _COMMON_PASSWORDS:
        return True
    # Most services refuse a password of under eight characters.
    if len(found.value) >= 8 and not re.fullmatch(_LONG_VARIABLE_NAME, found.value):
        return True
    return re.search(r"(?m)^[ \t]*(?:\[[\w .-]+\]|\w*user(?:name)? = [\w@-]+)\s*$", found.before) is not None

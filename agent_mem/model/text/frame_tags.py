"""Keeps stored text from opening or closing the tags with which agent clients frame a conversation."""

import re

# Tag names are compared with these in lower case, and without `-` and `_`.
_FRAME_NAMES = (
    "system sys instruction instructions hook hooks context user human assistant developer thinking reminder "
    "tool tools function functions invoke parameter systemreminder systemprompt systemmessage "
    "toolcall toolcalls tooluse tooluseerror toolresult toolresults toolresponse tooloutput toolcode "
    "functioncall functioncalls functionresult functionresults functionresponse functionoutput "
    "userprompt userquery usermessage userinput userrequest userrules useraction usershellcommand "
    "commandname commandmessage commandargs localcommandstdout localcommandstderr localcommandcaveat "
    "bashinput bashstdout bashstderr tasknotification persistedoutput ideselection ideopenedfile "
    "imstart imend startofturn endofturn turnaborted"
)
# A name that starts or ends with one of these words counts too, such as `system-warning` or `environment_context`.
_FIRST_WORDS = ("system", "hook", "assistant", "developer")
_LAST_WORDS = ("instruction", "instructions", "reminder", "reminders", "hook", "context")
# This name starts with "system", but `<system_error>` is a C++ header.
_CPP_HEADER = "system_error"

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, _INVISIBLE))
_BARS = "|｜"
# The possessive and bounded repeats keep the search linear.
_TAG = rf"<([\s/|｜{_INVISIBLE}]*+)([\w:▁{_INVISIBLE}-]++)([^<>]{{0,300}}+)(>?)"


def without_frames(text: str) -> str:
    """Replaces the angle brackets of each frame tag with square ones. The length in bytes does not change."""
    return re.sub(_TAG, _replacement, text) if "<" in text else text


def _replacement(tag: re.Match[str]) -> str:
    if not _is_frame(tag):
        return tag[0]
    return f"[{tag[1]}{tag[2]}{tag[3]}{']' if tag[4] else ''}"


def _is_frame(tag: re.Match[str]) -> bool:
    """Whether a match of `_TAG` is a frame tag, and not code that looks like one."""
    prefix, name, rest = (tag[part].translate(_WITHOUT_INVISIBLE) for part in (1, 2, 3))
    if any(bar in prefix for bar in _BARS):
        # This may be a model's special token, such as `<|im_start|>`. With spaces, as in `f <| x |> g`, it is likely
        # code.
        return rest.startswith(tuple(_BARS)) or _is_frame_name(name)
    if not _is_frame_name(name):
        return False
    if "/" in prefix:
        # This is a closing tag, unless it is a shell redirection such as `</system/build.prop`.
        return not rest.startswith((".", "/")) or rest.strip() == "/"
    is_bare = rest.strip() in ("", "/")
    if prefix:
        # `a < user and b > c` is a comparison, but `< user >` and `< user id="1">` are tags.
        return bool(tag[4]) and (is_bare or re.match(r"\s+[\w:-]+\s*=(?!=)", rest) is not None)
    if is_bare and _is_type_argument(tag, name):
        return False
    return is_bare or re.match(r"""[=…]|\s+[\w"'\[-]""", rest) is not None


def _is_frame_name(name: str) -> bool:
    name = name.lower().strip(":").rpartition(":")[2]
    words = name.replace("_", "-").split("-")
    is_of_a_family = len(words) > 1 and (words[0] in _FIRST_WORDS or words[-1] in _LAST_WORDS)
    is_listed = f" {''.join(words)} " in f" {_FRAME_NAMES} "
    # Go's `<-user` reads from a channel.
    return name[:1].isalpha() and name != _CPP_HEADER and (is_of_a_family or is_listed)


def _is_type_argument(tag: re.Match[str], name: str) -> bool:
    """Whether the tag is a type argument, as in `Vec<User>`.

    Names that start with "system" or "instructions" never count as one, because models trust those tags the most.
    """
    follows_a_name = tag.start() > 0 and tag.string[tag.start() - 1].isalnum()
    is_capitalised = name.isalpha() and name[0].isupper() and not name.isupper()
    return follows_a_name and is_capitalised and not name.lower().startswith(("system", "instructions"))

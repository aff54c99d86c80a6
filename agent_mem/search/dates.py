"""The span of time that a question names, such as "last March", "on 6 May 2026" or "two weeks ago"."""

from contextlib import suppress
from datetime import date, timedelta

from agent_mem.model import times

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name: at for at, month in enumerate(_MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNTING = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: number for number, word in enumerate(_COUNTING, 1)} | {"a": 1, "few": 3}
_BEFORE_A_TIME = ("in", "last", "this", "during", "of", "early", "late", "mid", "on", "from", "since", "around")
_OF_TIME = {*_MONTH_NUMBERS, *_WEEKDAYS, *_UNITS, *_NUMBERS, *_BEFORE_A_TIME, "today", "yesterday", "ago"}

Span = tuple[int, int]


def named_span(question: str, now: int) -> Span | None:
    """From its first moment up to its end."""
    typed = [word.strip(".,?!;:()\"'").removesuffix("'s") for word in question.replace("’", "'").split()[:200]]
    around = zip(["", *typed], typed, [*typed[1:], ""], strict=False)
    words = ["might" if _is_the_verb_may(*near) else near[1].lower() for near in around]
    today = times.to_datetime(now).date()
    padded = ["", "", *words, "", ""]
    for read in (_numeric, _by_month, _relative, _by_year):
        for at in range(len(words)):
            with suppress(ValueError, OverflowError):
                found = read(padded[at : at + 5], today)
                if found:
                    is_open = "since" in padded[at : at + 2]
                    end = max(found[1], today + timedelta(1)) if is_open else found[1]
                    return times.from_iso(found[0].isoformat()), times.from_iso(end.isoformat())
    return None


def could_name_a_time(term: str) -> bool:
    """`term` is in lower case, with spaces for its punctuation."""
    return all(_is_year(word) or _day_number(word) or {word, word[:-1]} & _OF_TIME for word in term.split())


def _is_the_verb_may(before: str, word: str, after: str) -> bool:
    """As in "this may fail", "logging in may fail" and "version 2 may fail"."""
    return word == "may" and after.isalpha() and (before.lower() in ("this", "in", "on") or before.isdecimal())


# Each reader gets a word with the two before it and the two after it.
_Found = tuple[date, date] | None


def _month(year: int, month: int) -> tuple[date, date]:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)


def _one_day(day: date) -> tuple[date, date]:
    return day, day + timedelta(1)


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdecimal() and word[:2] in ("19", "20")


def _day_number(word: str) -> int:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return int(digits) if digits.isdecimal() and len(digits) <= 2 else 0


def _numeric(near: list[str], today: date) -> _Found:
    word = near[2]
    if not _is_year(word[:4]) or word[4:5] != "-":
        return None
    return _month(int(word[:4]), int(word[5:])) if len(word) == 7 else _one_day(date.fromisoformat(word))


def _by_month(near: list[str], today: date) -> _Found:
    earlier, before, word, *after = near
    if not (month := _MONTH_NUMBERS.get(word)):
        return None
    day_word = next(filter(_day_number, (earlier if before == "of" else before, after[0])), "")
    year_word = next(filter(_is_year, after), "")
    # Alone, "may" and "march" are verbs.
    if not (day_word or year_word or before in _BEFORE_A_TIME):
        return None
    is_ahead = (month, _day_number(day_word)) > (today.month, today.day) or (month == today.month and before == "last")
    year = int(year_word) if year_word else today.year - is_ahead
    return _one_day(date(year, month, _day_number(day_word))) if day_word else _month(year, month)


def _relative(near: list[str], today: date) -> _Found:
    _, before, word, after, _ = near
    back = before == "last"
    if word in ("today", "yesterday"):
        return _one_day(today - timedelta(word == "yesterday"))
    if word in _WEEKDAYS and before in ("last", "on"):
        return _one_day(today - timedelta((today.weekday() - _WEEKDAYS.index(word) - 1) % 7 + 1))
    if (unit := _UNITS.get(word.removesuffix("s"))) and after == "ago":
        middle = today - timedelta(unit * (_NUMBERS.get(before) or int(before)))
        return middle - timedelta(unit // 2), middle + timedelta(unit // 2 + 1)
    if before not in ("last", "this"):
        return None
    if word == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(7)
    if word == "month":
        day = today.replace(day=1) - timedelta(back)
        return _month(day.year, day.month)
    return (date(today.year - back, 1, 1), date(today.year - back + 1, 1, 1)) if word == "year" else None


def _by_year(near: list[str], today: date) -> _Found:
    _, before, word, *_ = near
    is_named = _is_year(word) and before in _BEFORE_A_TIME
    return (date(int(word), 1, 1), date(int(word) + 1, 1, 1)) if is_named else None

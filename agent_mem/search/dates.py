"""Parses the span of time that a question names, such as "last March", "on 6 May 2026" or "two weeks ago"."""

from contextlib import suppress
from datetime import date, timedelta

from agent_mem.model import times

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name: at for at, month in enumerate(_MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_IN_UNIT = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS, 1)} | {"a": 1, "few": 3}
_TIME_PREFIXES = ("in", "last", "this", "during", "of", "early", "late", "mid", "on", "from", "since", "around")
_TIME_WORDS = {*_MONTH_NUMBERS, *_WEEKDAYS, *_DAYS_IN_UNIT, *_NUMBERS, *_TIME_PREFIXES, "today", "yesterday", "ago"}

Span = tuple[int, int]


def named_span(question: str, now: int) -> Span | None:
    """Returns the span that the question names, in milliseconds with the end excluded, or None if it names none."""
    typed = [word.strip(".,?!;:()\"'").removesuffix("'s") for word in question.replace("’", "'").split()[:200]]
    around = zip(["", *typed], typed, [*typed[1:], ""], strict=False)
    words = ["might" if _is_the_verb_may(*window) else window[1].lower() for window in around]
    today = times.to_datetime(now).date()
    padded = ["", "", *words, "", ""]
    for parse in (_parse_iso, _parse_month, _parse_relative, _parse_year):
        for at in range(len(words)):
            with suppress(ValueError, OverflowError):
                found = parse(padded[at : at + 5], today)
                if found:
                    is_open_ended = "since" in padded[at : at + 2]
                    end = max(found[1], today + timedelta(1)) if is_open_ended else found[1]
                    return times.from_iso(found[0].isoformat()), times.from_iso(end.isoformat())
    return None


def could_name_a_time(term: str) -> bool:
    """Whether every word of `term` could be part of a date. `term` is in lower case, with spaces for punctuation."""
    return all(_is_year(word) or _day_number(word) or {word, word[:-1]} & _TIME_WORDS for word in term.split())


def _is_the_verb_may(before: str, word: str, after: str) -> bool:
    """Whether `word` is the verb "may", as in "this may fail", "logging in may fail" and "version 2 may fail"."""
    return word == "may" and after.isalpha() and (before.lower() in ("this", "in", "on") or before.isdecimal())


# Each parser gets a window of five words, and looks for a date at the middle one. A range excludes its end.
_DateRange = tuple[date, date] | None


def _year(year: int) -> tuple[date, date]:
    return date(year, 1, 1), date(year + 1, 1, 1)


def _month(year: int, month: int) -> tuple[date, date]:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)


def _one_day(day: date) -> tuple[date, date]:
    return day, day + timedelta(1)


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdecimal() and word[:2] in ("19", "20")


def _day_number(word: str) -> int:
    """Returns 6 for "6" or "6th", and 0 for a word that is not a day of the month."""
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return int(digits) if digits.isdecimal() and len(digits) <= 2 else 0


def _parse_iso(window: list[str], today: date) -> _DateRange:
    """Parses "2026-05" and "2026-05-06"."""
    word = window[2]
    if not _is_year(word[:4]) or word[4:5] != "-":
        return None
    return _month(int(word[:4]), int(word[5:])) if len(word) == 7 else _one_day(date.fromisoformat(word))


def _parse_month(window: list[str], today: date) -> _DateRange:
    """Parses "last March" and "6 May 2026". Without a year, it takes the most recent such date."""
    earlier, before, word, *after = window
    if not (month := _MONTH_NUMBERS.get(word)):
        return None
    day_word = next(filter(_day_number, (earlier if before == "of" else before, after[0])), "")
    year_word = next(filter(_is_year, after), "")
    # A month needs a day, a year or a word such as "in", because "may" and "march" are also verbs.
    if not (day_word or year_word or before in _TIME_PREFIXES):
        return None
    is_ahead = (month, _day_number(day_word)) > (today.month, today.day) or (month == today.month and before == "last")
    latest_year = today.year - 1 if is_ahead else today.year
    year = int(year_word) if year_word else latest_year
    return _one_day(date(year, month, _day_number(day_word))) if day_word else _month(year, month)


def _parse_relative(window: list[str], today: date) -> _DateRange:
    """Parses "yesterday", "on Monday", "two weeks ago" and "last month"."""
    _, before, word, after, _ = window
    if word == "today":
        return _one_day(today)
    if word == "yesterday":
        return _one_day(today - timedelta(1))
    if word in _WEEKDAYS and before in ("last", "on"):
        return _one_day(today - timedelta((today.weekday() - _WEEKDAYS.index(word) - 1) % 7 + 1))
    if (unit := _DAYS_IN_UNIT.get(word.removesuffix("s"))) and after == "ago":
        middle = today - timedelta(unit * (_NUMBERS.get(before) or int(before)))
        return middle - timedelta(unit // 2), middle + timedelta(unit // 2 + 1)
    if before not in ("last", "this"):
        return None
    periods_back = 1 if before == "last" else 0
    if word == "week":
        monday = today - timedelta(today.weekday() + 7 * periods_back)
        return monday, monday + timedelta(7)
    if word == "month":
        day = today.replace(day=1) - timedelta(periods_back)
        return _month(day.year, day.month)
    return _year(today.year - periods_back) if word == "year" else None


def _parse_year(window: list[str], today: date) -> _DateRange:
    """Parses "in 2025"."""
    _, before, word, *_ = window
    is_named = _is_year(word) and before in _TIME_PREFIXES
    return _year(int(word)) if is_named else None

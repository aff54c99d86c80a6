"""Reads the dates that people write in their notes, such as `2/27/2025` and `27 February 2025`."""

import re
from contextlib import suppress
from datetime import date

from agent_mem.model import times

ISO_DATE = r"\d{4}-\d\d-\d\d(?:[ T\xa0]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_ORDINAL = "(?:st|nd|rd|th)?"
WRITTEN_DATE = (
    r"(?<![\w./-])(?:\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-](?:19|20)\d\d|\d\d?/\d\d?/\d\d"
    rf"|(?i:(?:{_MONTH})\.?\s\d\d?{_ORDINAL},?\s\d{{4}}"
    rf"|\d\d?{_ORDINAL}\.?[\s-](?:{_MONTH})\.?,?[\s-]\d{{4}}))(?![\d/]|[.-]\d)"
)
_MONTH_ALONE = rf"(?i)({_MONTH})\.?,?\s(\d{{4}})"


def first_date(text: str) -> str:
    """Returns the first ISO date in the text as a time in UTC, or "" if there is none or it is invalid."""
    if match := re.search(ISO_DATE, text):
        with suppress(ValueError):
            return times.iso(times.from_iso(match[0]))
    return ""


class WrittenDates:
    """The dates of one file. If any of them shows whether the day or the month comes first, that holds for all."""

    def __init__(self, text: str) -> None:
        pairs = [_numbers(found)[:2] for found in re.findall(WRITTEN_DATE, text) if _has_year_last(found)]
        orders = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31}
        self._is_day_first = orders.pop() if len(orders) == 1 else None
        # This maps each date whose order had to be guessed to how it was read.
        self.guessed: dict[str, str] = {}
        self.impossible: list[str] = []

    def in_iso(self, text: str) -> str:
        """Returns the text with its first date in the form `2025-02-27`."""
        if alone := re.fullmatch(_MONTH_ALONE, text):
            text = f"1 {alone[1]} {alone[2]}"
        return re.sub(WRITTEN_DATE, self._iso, text, count=1)

    def _iso(self, found: re.Match[str]) -> str:
        written, is_guess = found[0], False
        numbers, follows_word = _numbers(written), re.search(r"\w\s+$", found.string[: found.start()][-40:])
        if follows_word and re.fullmatch(r"[\d.]+|\d+/\d+/\d\d", written):
            # This is more likely a version or a ratio, as in "Upgrade to 1.2.2024".
            return written
        if name := re.search(f"(?i){_MONTH}", written):
            month, (day, year) = _MONTHS.index(name[0][:3].lower()) + 1, numbers
        elif not _has_year_last(written):
            year, month, day = numbers
        else:
            first, second, year = numbers
            is_open = first != second and max(first, second) <= 12
            # Where dates are written with dots, the day comes first.
            is_day_first = "." in written if self._is_day_first is None else self._is_day_first
            is_guess = is_open and self._is_day_first is None and "." not in written
            day, month = (first, second) if (is_day_first if is_open else first > 12) else (second, first)
        try:
            iso = date(year + 2000 if year < 100 else year, month, day).isoformat()
        except ValueError:
            self.impossible += [] if "." in written else [written]
            return written
        if is_guess:
            self.guessed[written] = iso
        return iso


def _numbers(written: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", written)]


def _has_year_last(written: str) -> bool:
    """Whether the date is three numbers with the year last."""
    return len(_numbers(written)) == 3 and not written[:4].isdecimal()

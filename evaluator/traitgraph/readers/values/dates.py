"""Times, however they are spelled."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from numbers import Number

from traitgraph.readers.values.options import DateOrder
from traitgraph.readers.values.reading import BadRecord, quoted

_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?(?:[eE]\+?[0-9]+)?")
_YEAR_LAST = re.compile(r"(?<![-/.0-9])([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
_YEAR_FIRST = re.compile(r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Abbreviations with several meanings, such as CST, IST and BST, are left out and so refused.
_ZONE_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
    "JST": 9,
}


class AmbiguousDate(BadRecord):
    """An error for a date whose day and month could be either way round."""


def parse_time(value: object, order: DateOrder | None = None) -> datetime:
    """Return the value as a moment in UTC, or raise `BadRecord`.

    A time with no zone is taken to be UTC, so the result is the same on every machine.
    """
    try:
        moment = _moment(value, order)
        return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)
    except (ValueError, ArithmeticError):
        written = {None: "", "dmy": " with the day first", "mdy": " with the month first"}[order]
        raise BadRecord(f"{quoted(value)} is not a date{written}") from None


def time_or_none(value: object) -> datetime | None:
    """Return the value as a moment in UTC, or `None` if it is not one.

    It is for times that a program wrote, where a bad one is no reason to lose the message.
    """
    try:
        return None if value is None else parse_time(value)
    except BadRecord:
        return None


def is_time(value: object) -> bool:
    """Return whether the value is a time, even one whose day and month could be either way round."""
    try:
        parse_time(value)
    except BadRecord as error:
        return isinstance(error, AmbiguousDate)
    return True


def order_shown_by(values: Iterable[object]) -> DateOrder | None:
    """Return the order that a column's dates prove, as 31/01/2024 does. None if they prove neither, or both."""
    shown: set[DateOrder] = set()
    dotted = False
    for value in values:
        if isinstance(value, str) and (match := _year_last(value.strip())):
            dotted = dotted or match[2] == "."
            if order := _only_order(match):
                shown.add(order)
    if not shown and dotted:
        # Every country that writes dates with dots puts the day first.
        return "dmy"
    return shown.pop() if len(shown) == 1 else None


def _year_last(text: str) -> re.Match[str] | None:
    return None if _YEAR_FIRST.match(text) else _YEAR_LAST.search(text)


def _only_order(match: re.Match[str]) -> DateOrder | None:
    first, second = int(match[1]), int(match[3])
    return "dmy" if second <= 12 < first else "mdy" if first <= 12 < second else None


def _moment(value: object, order: DateOrder | None) -> datetime:
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    if not isinstance(value, (str, Number)) or len(text := str(value).strip()) > 100:
        raise ValueError(value)
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text, order)


def _from_number(text: str) -> datetime:
    if text.isdigit() and len(text) in (8, 14):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    number = float(text.replace(",", "."))
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return _UNIX_EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(text)


def _from_words(text: str, order: DateOrder | None) -> datetime:
    from dateutil import parser

    day_first = False
    if match := _year_last(text):
        if order is None and match[2] == "-" and len(match[4]) == 2:
            # 24-03-05 may as well have the year first.
            raise ValueError(text)
        proven = _only_order(match)
        if min(int(match[1]), int(match[3])) > 12 or (order and proven and order != proven):
            raise ValueError(text)
        if not (order or proven) and int(match[1]) != int(match[3]):
            raise AmbiguousDate(f"{quoted(text)} could have the day or the month first")
        day_first = (order or proven) == "dmy"
    elif not _YEAR_FIRST.match(text) and not re.search(r"[A-Za-z]{3}", text):
        raise ValueError(text)
    # JavaScript writes "GMT+0100 (CET)" for an hour ahead, which dateutil would read as an hour behind.
    text = re.sub(r"(?:GMT|UTC)(?=[-+][0-9])|\(.*\)$", "", text)
    # dateutil fills gaps from a default. Two defaults that give two answers show that the date is incomplete.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _offset(zone: str | None, seconds: int | None) -> int:
    if seconds is not None or zone is None:
        return seconds or 0
    if zone not in _ZONE_HOURS:
        raise ValueError(zone)
    return _ZONE_HOURS[zone] * 3600

"""When posts were written, from whichever of an export's columns says so."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from tcda_pyg.core.errors import warn
from tcda_pyg.core.words import column_key

# Best first. When a post was edited or fetched is not when it was written.
_NAMES = (
    "commentdate commenttime commentcreatedutc commentpublishedat commenttimestamp reviewdate "
    "createdutc createdat created createtime createdtime createddate creationdate datecreated "
    "createdatetime publishedat published publishtime publishedtime publishdate publisheddate "
    "datepublished postedat posted postdate dateposted sentat timeparsed timestamp "
    "timestampcreated dateunixtime datetime date ctime ts at time unixreviewtime reviewtime "
    "updated 评论时间 发布时间 发送时间 发表时间 创建时间 评论日期 发布日期 回复时间 时间 日期"
)
_RANKS = {name: rank for rank, name in enumerate(_NAMES.split())}
_NUMERIC = re.compile(r"(\d\d?)([-./])\s?(\d\d?)\2\s?(\d{4}|\d\d)(?!\d)\.?(.*)", re.DOTALL)
# Where the year, the month and the day stand among the three numbers.
_ORDERS = {"month first": (2, 0, 1), "day first": (2, 1, 0), "year first": (0, 1, 2)}
_USUAL_ORDER = {"/": "month first", ".": "day first", "-": "year first"}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def post_dates(
    metas: Iterable[Mapping[str, Any]], *, day_first: bool | None = None
) -> list[datetime | None]:
    """Return the date in each post's ``meta``, or ``None`` where it has none.

    Give all the posts of an export at once: whether 01/02/2026 lies in January is told from the
    other dates of its column. Where they leave it open, a warning says which reading was taken,
    and ``day_first`` settles it. Dates come without a zone; one that had a zone is in UTC.
    """
    metas = list(metas)
    columns: dict[str, dict[int, Any]] = defaultdict(dict)
    for index, meta in enumerate(metas):
        for name in filter(is_date_column, meta):
            if meta[name] not in (None, ""):
                columns[name][index] = meta[name]
    dates: list[datetime | None] = [None] * len(metas)
    for name in sorted(columns, key=lambda name: _RANKS[_key(name)]):
        values = {index: value for index, value in columns[name].items() if dates[index] is None}
        order = _order(name, values.values(), day_first)
        for index, value in values.items():
            dates[index] = _parse(value, order)
    return dates


def is_date_column(name: object) -> bool:
    return _key(name) in _RANKS


def _key(name: object) -> str:
    return column_key(re.sub(r"^.*\.|\(.*\)", "", str(name)))


def _order(name: str, values: Iterable[Any], day_first: bool | None) -> str:
    """Choose the order of year, month and day under which most of a column's dates have been."""
    if day_first is not None:
        return "day first" if day_first else "month first"
    matches = (_NUMERIC.match(value.strip()) for value in values if isinstance(value, str))
    days = list({match.group(1, 2, 3, 4): match for match in matches if match}.values())
    if not days:
        return "month first"
    readings = {order: [_day(match, order) for match in days] for order in _ORDERS}
    tomorrow = date.today() + timedelta(days=1)

    def fit(order: str) -> tuple[int, int]:
        valid = [day for day in readings[order] if day]
        return len(valid), sum(day <= tomorrow for day in valid)

    separator = days[0][2]
    # Only with hyphens is a year of two digits commonly put first.
    orders = [order for order in _ORDERS if order != "year first" or separator == "-"]
    best = max(orders, key=lambda order: (fit(order), order == _USUAL_ORDER[separator]))
    if separator != "." and any(
        fit(order) == fit(best) and readings[order] != readings[best] for order in orders
    ):
        warn(
            f"the dates in {name!r}, such as {days[0][0]!r}, can be read in several ways, and "
            f"were read {best}; `tcda report --date_order` settles it"
        )
    return best


def _day(match: re.Match[str], order: str) -> date | None:
    numbers = match.group(1, 3, 4)
    year, month, day = (int(numbers[place]) for place in _ORDERS[order])
    with suppress(ValueError):
        return date(year + 2000 * (year < 100), month, day)
    return None


def _parse(value: Any, order: str) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        text = str(value).strip()
        if re.fullmatch(r"\d+([.,]\d+)?", text):
            found = _from_number(float(text.replace(",", ".")))
        elif match := _NUMERIC.match(text):
            day = _day(match, order)
            found = (_from_words(f"{day} {match[5]}") or _from_words(str(day))) if day else None
        else:
            found = _from_words(re.sub(r"(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3 ", text))
        return found.astimezone(UTC).replace(tzinfo=None) if found and found.tzinfo else found
    return None


def _from_number(number: float) -> datetime | None:
    if 30_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(days=number)
    if 19_000_000 < number < 21_000_000:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    # Seconds, milliseconds, microseconds or nanoseconds since 1970.
    seconds = (number / unit for unit in (1, 1e3, 1e6, 1e9))
    return next((datetime.fromtimestamp(s, UTC) for s in seconds if 3e8 < s < 5e9), None)


@lru_cache(maxsize=4096)
def _from_words(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    with suppress(ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore", parser.UnknownTimezoneWarning)
        # What a text lacks is filled in from the default, so two defaults show a missing part.
        first, second = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
        return first if first == second else None
    return None

from datetime import date, datetime

import pytest

from tcda_pyg import InputWarning
from tcda_pyg.core.dates import post_dates

pytestmark = pytest.mark.filterwarnings("error")


def days(*values, **options):
    found = post_dates(({"Date": value} for value in values), **options)
    return [moment and str(moment.date()) for moment in found]


@pytest.mark.parametrize(
    "value",
    [
        1700000000,
        "1700000000.0",
        "1700000000000",
        "2023-11-14T22:13:20Z",
        "2023-11-15 06:13:20+08:00",
        "Tue Nov 14 22:13:20 +0000 2023",
        "11/14/23, 10:13:20 PM",
        "14.11.2023 22:13:20",
        "2023/11/14 22:13:20",
        "2023年11月14日 22:13:20",
        "14 November 2023 at 22:13:20",
        datetime(2023, 11, 14, 22, 13, 20),
    ],
)
def test_the_usual_spellings_agree(value):
    assert post_dates([{"created_at": value}]) == [datetime(2023, 11, 14, 22, 13, 20)]


def test_days_without_a_time():
    assert days("20231114", 45244, date(2023, 11, 14), "Nov 14, 2023") == ["2023-11-14"] * 4


def test_part_of_a_date_is_none():
    assert days("2 days ago", "May", "10:30", "3", "", None, [1], "31/31/2023") == [None] * 8


def test_the_order_of_day_and_month_is_told_from_the_column():
    assert days("01/02/2024", "13/02/2024") == ["2024-02-01", "2024-02-13"]
    assert days("01/02/2024", "02/13/2024") == ["2024-01-02", "2024-02-13"]
    assert days("01/02/2024", day_first=True) == ["2024-02-01"]
    with pytest.warns(InputWarning, match="'01/02/2024', can be read in several ways"):
        assert days("01/02/2024") == ["2024-01-02"]
    with pytest.warns(InputWarning, match="year first"):
        assert days("24-02-01") == ["2024-02-01"]


def test_the_time_of_writing_is_preferred_and_that_of_fetching_ignored():
    metas = [{"time": "1 year ago", "time_parsed": 1.7e9}, {"last_modify_ts": 1.7e12}]
    assert post_dates(metas) == [datetime(2023, 11, 14, 22, 13, 20), None]

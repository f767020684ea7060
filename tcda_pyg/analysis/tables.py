"""The counts behind the page, the workbook and the CSV files."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from tcda_pyg.analysis.aspects import OTHER
from tcda_pyg.analysis.columns import categories
from tcda_pyg.analysis.grouping import Grouping, group_threads
from tcda_pyg.analysis.posts import Finding, Post, lay_out
from tcda_pyg.analysis.quotes import Quote, find_quote, merit
from tcda_pyg.core.conversation import SENTIMENTS, Conversation, Sentiment
from tcda_pyg.core.dates import post_dates
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence

NO_PRODUCT = "(no product)"
OVERALL = "(overall)"
# A count from fewer speakers than this is thin.
ENOUGH_SPEAKERS = 3
# Each period's pandas frequency, and the longest stretch of days that is shown in it.
PERIODS = {
    "day": ("D", 21),
    "week": ("W", 160),
    "month": ("M", 700),
    "quarter": ("Q", 2100),
    "year": ("Y", 10**7),
}
COLUMNS = [
    "product", "theme", "aspect", "sentiment", "score", "opinion", "quote", "speaker", "date",
    "post", "target", "aspect_words", "conversation", "utterance",
]  # fmt: skip


class Counted(NamedTuple):
    """A finding with its groups. ``voice`` is the same number for all that one speaker says."""

    finding: Finding
    product: str
    theme: str
    aspect: str
    voice: int
    quote: Quote


class Analysis:
    """Findings under their grouped names, and their counts as pandas DataFrames.

    Every table of counts has the columns ``positive``, ``negative``, ``neutral``, their sum
    ``findings``, the distinct ``speakers``, and ``net``: positive less negative, as a share of all.

    Args:
        results: What ``Extractor.predict`` returned, or labelled documents.
        grouping: From :func:`group_names` or :func:`read_grouping`. Spellings that it lacks are
            grouped here.
        day_first: Whether 01/02/2026 lies in February. By default the other dates tell.
    """

    def __init__(
        self,
        results: Iterable[Conversation | Sentence],
        grouping: Grouping | None = None,
        *,
        day_first: bool | None = None,
    ) -> None:
        self.threads = lay_out(results)
        self.grouping = group_threads(self.threads, grouping or Grouping(), None)
        self.posts = [post for thread in self.threads for post in thread.posts]
        dates = post_dates((post.meta for post in self.posts), day_first=day_first)
        self.dates = dict(zip(self.posts, dates, strict=True))
        found = sorted(self._grouped(), key=lambda own: -merit(own.finding, own.quote))
        # One opinion may be tied to two spellings of one name, and still counts once.
        best: dict[object, Counted] = {}
        for own in found:
            claim = own.finding.anchor, own.product, own.aspect, own.finding.sentiment
            best.setdefault(claim, own)
        self.counted = list(best.values())
        self.repeats = len(found) - len(best)

    def _grouped(self) -> Iterator[Counted]:
        voices: dict[object, int] = {}
        # Anonymised corpora number their speakers anew in each conversation.
        openers = {thread.posts[0].speaker for thread in self.threads}
        renumbered = len(openers) == 1 and openers <= {"0", "s0", "s1"}
        for number, (document, _, findings) in enumerate(self.threads):
            for finding in findings:
                target, words = finding.words("target"), finding.words("aspect")
                product = self.grouping.name("products", target) if target else NO_PRODUCT
                theme = aspect = self.grouping.name("aspects", words) if words else OVERALL
                if words and isinstance(document, Conversation):
                    theme = self.grouping.theme(words)
                speaker = (number if renumbered else None, finding.post.speaker or finding.post)
                voice = voices.setdefault(speaker, len(voices))
                yield Counted(finding, product, theme, aspect, voice, find_quote(finding))

    @cached_property
    def findings(self) -> pd.DataFrame:
        """One row for each finding, those that make the best quotes first."""
        frame = pd.DataFrame(map(self._row, self.counted), columns=COLUMNS)
        return frame.astype({"score": float, "date": "datetime64[s]"})

    def _row(self, own: Counted) -> tuple[Any, ...]:
        finding, post = own.finding, own.finding.post
        return (
            own.product, own.theme, own.aspect, finding.sentiment, finding.score,
            finding.words("opinion"), own.quote.of(post.text), post.speaker,
            self.dates[post], post.text, finding.words("target"), finding.words("aspect"),
            post.conversation, post.id,
        )  # fmt: skip

    @cached_property
    def columns(self) -> list[str]:
        """The export's other columns, for :meth:`split`."""
        posts: dict[Post, None] = dict.fromkeys(own.finding.post for own in self.counted)
        return list(dict.fromkeys(name for post in posts for name in post.meta))

    def column(self, name: str) -> pd.Series:
        """Return each finding's value in one of the export's columns. Many numbers are banded."""
        if name not in self.columns:
            listed = ", ".join(map(str, self.columns)) or "none"
            raise InputError(f"there is no column {name!r}; the findings' posts have: {listed}")
        values = [own.finding.post.meta.get(name) for own in self.counted]
        return pd.Series(categories(values), name=name)

    def counts(self, *by: str) -> pd.DataFrame:
        """Count by columns of :attr:`findings`, by default the product, most discussed first."""
        table = self._tally([self.findings[name] for name in by or ["product"]])
        return table.sort_values("findings", ascending=False, kind="stable")

    def net_sentiment(self) -> pd.DataFrame:
        """Return the net sentiment of each product (a row) on each theme (a column)."""
        table = self.counts("product", "theme")["net"].unstack()
        return table.reindex(index=self.counts().index, columns=self.counts("theme").index)

    def ranking(self, sentiment: Sentiment) -> pd.DataFrame:
        """Rank what is blamed or praised by its number of speakers, each with its best quote.

        A topic is a theme, or an aspect that has none. Opinions on a product as a whole follow
        those on its parts, and thin counts come last.
        """
        rows = self.findings.assign(voice=self._voices)
        rows["topic"] = rows["theme"].where(rows["theme"] != OTHER, rows["aspect"])
        table = (
            rows[rows["sentiment"] == sentiment]
            .groupby(["product", "topic"], sort=False)
            .agg(
                speakers=("voice", "nunique"), findings=("voice", "size"), quote=("quote", "first")
            )
        )
        merits = table.assign(
            solid=table["speakers"] >= ENOUGH_SPEAKERS,
            specific=table.index.get_level_values("topic") != OVERALL,
        )
        order = ["solid", "specific", "speakers", "findings"]
        return merits.sort_values(order, ascending=False, kind="stable")[table.columns]

    def trend(self, *by: str, period: str | None = None) -> pd.DataFrame:
        """Count the dated findings by day, week, month, quarter or year; by default as suits."""
        dates = self.findings["date"]
        days = (dates.max().normalize() - dates.min().normalize()).days if dates.count() else 0
        period = period or next(name for name, (_, most) in PERIODS.items() if days <= most)
        if period not in PERIODS:
            raise InputError(f"period must be one of {', '.join(PERIODS)}, not {period!r}")
        starts = dates.dt.to_period(PERIODS[period][0]).dt.start_time.rename(period)
        return self._tally([starts, *(self.findings[name] for name in by)]).sort_index()

    def split(self, column: str, *by: str) -> pd.DataFrame:
        """Count by one of the export's columns, such as a rating, and then by ``by``."""
        return self._tally([self.column(column), *(self.findings[n] for n in by)]).sort_index()

    def names(self) -> pd.DataFrame:
        """List each spelling with the name and the theme that it is counted under."""
        products = self.findings.groupby(["product", "target"], sort=False).size()
        aspects = self.findings.groupby(["theme", "aspect", "aspect_words"], sort=False).size()
        rows = [("product", None, *key, count) for key, count in products.items()]
        rows += [("aspect", *key, count) for key, count in aspects.items()]
        table = pd.DataFrame(rows, columns=["kind", "theme", "name", "spelling", "findings"])
        order = ["kind", "theme", "name", "findings"]
        return table.sort_values(order, ascending=[False, True, True, False], ignore_index=True)

    @cached_property
    def _voices(self) -> pd.Series:
        return pd.Series([own.voice for own in self.counted], dtype=int)

    def _tally(self, keys: list[pd.Series]) -> pd.DataFrame:
        felt = pd.DataFrame({name: self.findings["sentiment"] == name for name in SENTIMENTS})
        table = felt.groupby(keys, sort=False, observed=True).sum()
        table["findings"] = table.sum(axis="columns")
        table["speakers"] = self._voices.groupby(keys, sort=False, observed=True).nunique()
        table["net"] = (table["positive"] - table["negative"]) / table["findings"]
        return table

"""What the report says, in a real browser."""

import re
from dataclasses import replace

import pytest

from tcda_pyg.analysis import Analysis, ModelCard
from tcda_pyg.viz import render_thread
from tests.analysis.market import MARKET
from tests.tiny import SENTENCES, THREADS, thread

expect = pytest.importorskip("playwright.sync_api").expect
VIEWS = ["overview", "compare", "trends", "quotes", "threads", "names", "thread&finding=0"]
MARKUP = '<img src=x onerror="document.title=1"></script><!--'
HOSTILE = thread(
    MARKUP,
    [(-1, MARKUP, f"nova5 Battery Life poor {MARKUP}"), (0, "b", "N5 case is ok \ud83d")],
    [("nova5", "Battery Life", "poor", "negative"), (MARKUP, MARKUP, "ok", "neutral")],
)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def go(page, address):
    page.evaluate(
        """(hash) => new Promise((done) => {
          addEventListener("hashchange", done, {once: true});
          location.hash = hash;
        })""",
        address,
    )


def test_the_first_screen_answers_the_question(show):
    about = {"validation": "70 threads", "scores": {"lenient": {"precision": 0.7, "recall": 0.6}}}
    page = show(MARKET, models=[ModelCard.of("en", about, 0.3)])
    assert texts(page, ".topics.negative li")[0] == (
        "Nova 5 · Battery 3 findings · 2 speakersYes, battery life is dreadful. — cy, 2026-02-10 ›"
    )
    assert "right in 70% of its findings" in page.inner_text("#caveats")
    assert "count as certain: 2." in page.inner_text("#caveats")
    for selector in (".balance", ".topics.positive .quote", ".heat"):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)
    expect(page.locator(".heat.thin").first).to_have_css("border-top-style", "dashed")
    expect(page.locator("#unread")).to_have_count(0)


def test_the_page_counts_and_ranks_as_the_data_frames_do(show, sample):
    analysis = Analysis([*MARKET, *sample])
    page = show(analysis)
    while (more := page.locator("button[name=products], button[name=themes]")).count():
        more.first.click()
    cells = page.locator(".heat").evaluate_all("(all) => all.map((cell) => cell.title)")
    shown = [re.match(r"(.*), (.*): net (\S+), (\d+) \w+ · (\d+)", cell).groups() for cell in cells]
    table = analysis.counts("product", "theme")
    assert len(shown) == len(table)
    for product, theme, net, findings, speakers in shown:
        row = table.loc[product, theme]
        assert (int(findings), int(speakers)) == (row.findings, row.speakers)
        assert abs(int(net.replace("−", "-")) - 100 * row.net) <= 0.5
    for sentiment in ("positive", "negative"):
        page.click(f"button[name={sentiment}]")
        best = analysis.ranking(sentiment)["quote"].tolist()[:8]
        assert texts(page, f".topics.{sentiment} .words") == best


@pytest.mark.parametrize("period", ["day", "week", "month", "quarter", "year"])
def test_the_trend_is_that_of_the_data_frame(show, period):
    page = show(MARKET, f"view=trends&period={period}")
    for sentiment in ("positive", "negative"):
        counts = Analysis(MARKET).trend(period=period)[sentiment]
        assert texts(page, f".half.{sentiment} a") == [str(count) for count in counts if count]


@pytest.mark.parametrize(
    "address", ["", "view=compare", "view=trends&from=2026-01-06", "view=names&theme=Battery"]
)
def test_every_number_leads_to_that_many_quotes(show, address):
    page = show(MARKET, address)
    shown = page.locator(".counts a, .support, .heat small, .half a, .spelling small")
    numbers = shown.evaluate_all(
        "(all) => all.map((own) => [parseInt(own.textContent), own.closest('a').hash])"
    )
    assert len(numbers) > 4
    for number, link in set(map(tuple, numbers)):
        go(page, link)
        assert page.locator(".quotes > li").count() == number, link


def test_products_are_compared_side_by_side(show):
    page = show(MARKET, "product=Orbit+X")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".comparison thead th")).to_have_text(["Orbit X", "Nova 5"])
    assert texts(page, ".comparison tr:has(th:text-is('All findings')) b") == ["Net −50", "Net 0"]
    assert texts(page, ".comparison tbody th")[1] == "Camera"
    page.select_option("[name=c]", "(no product)")
    expect(page.locator(".comparison thead th")).to_have_count(3)


def test_a_split_by_a_column(show):
    page = show(MARKET, "view=trends")
    assert texts(page, ".spread .headline b") == ["1", "4", "5", "(blank)"]


def test_each_filter_is_kept_in_the_address(show):
    page = show(MARKET)
    steps = [
        (page.fill, "score", "0.4", 12), (page.select_option, "product", "Nova 5", 5),
        (page.fill, "from", "2026-01-06", 4), (page.fill, "to", "2026-03-20", 3),
        (page.select_option, "sentiment", "negative", 2),
        (page.select_option, "topic", "theme=Battery", 2), (page.fill, "q", "DREADFUL yes", 1),
    ]  # fmt: skip
    for choose, name, value, count in steps:
        choose(f"form [name={name}]", value)
        assert page.inner_text("#totals").startswith(f"{count} of 13 findings")
    page.reload()
    assert page.inner_text("#totals").startswith("1 of 13 findings by 1 speaker in 1 thread")
    assert [page.input_value(f"form [name={step[1]}]") for step in steps] == [s[2] for s in steps]


def test_a_shared_opinion_takes_the_colour_of_the_filter(show):
    page = show(MARKET)
    for view in ("quotes", "thread&thread=0"):
        for sentiment in ("positive", "negative"):
            go(page, f"view={view}&sentiment={sentiment}")
            mark = page.locator("mark", has_text="much better than")
            expect(mark).to_have_class(f"opinion {sentiment}")
    go(page, "view=thread&thread=0")
    expect(mark).to_have_class("opinion mixed")


def test_a_score_shown_as_050_passes_at_least_050(show):
    page = show(MARKET, "view=quotes&q=poor")
    assert texts(page, ".score") == ["0.50", "0.35"]
    page.fill("[name=score]", "0.5")
    assert texts(page, ".score") == ["0.50"]
    page.fill("[name=q]", "")
    page.fill("[name=score]", "1")
    assert texts(page, ".quotes mark.opinion") == ["bright", "fair"]


def test_a_filter_orders_the_rows_anew_and_no_match_says_so(show):
    page = show(MARKET)
    assert texts(page, ".matrix tbody th")[:2] == ["Orbit X", "Nova 5"]
    page.select_option("[name=sentiment]", "positive")
    assert texts(page, ".matrix tbody th") == ["Nova 5", "Orbit X"]
    assert page.inner_text("#totals").startswith("4 of 13 findings by 4 speakers")
    page.fill("[name=q]", "zebra")
    expect(page.locator("main")).to_contain_text("No finding matches")
    page.get_by_role("link", name="clear them all").click()
    expect(page.locator("#totals a")).to_have_text("13 findings")


@pytest.mark.parametrize(
    ("spaced", "opinion", "search", "language"),
    [("I ca n't stand it .", "stand", "can’t", "en"), ("电 池 很 好 。", "很 好", "电池", "zh")],
)
def test_pretokenised_text_is_found_in_its_language(show, spaced, opinion, search, language):
    found = thread("c", [(-1, "0", spaced)], [(None, None, opinion, "positive")])
    page = show([replace(found, pretokenized=True)], f"view=quotes&q={search}")
    assert texts(page, f".words[lang={language}] mark") == [opinion.replace(" ", "")]
    assert page.get_attribute("html", "lang") == language


def test_spans_keep_their_place_after_an_emoji(show):
    assert texts(show(MARKET, "view=quotes&q=love"), "mark.opinion") == ["love"]


def test_markup_stays_text(show):
    post = replace(HOSTILE.utterances[0], meta={MARKUP: MARKUP, "date": "2026-01-01"})
    page = show([replace(HOSTILE, utterances=[post, HOSTILE.utterances[1]])], title=MARKUP)
    for view in VIEWS:
        go(page, f"view={view}")
        assert MARKUP in page.inner_text("main")
        assert (page.title(), page.locator("img").count()) == (MARKUP, 0)


def test_an_address_with_nonsense_still_shows_a_page(show):
    page = show(MARKET, "view=constructor&score=x&from=y&sentiment=z&finding=length&period=q")
    expect(page.locator("#totals a")).to_have_text("13 findings")
    for address in ("view=thread&thread=length", "view=thread&finding=map", "value=1&column=no"):
        go(page, address)
        assert re.search("no such thread|No finding matches", page.inner_text("main"))


def test_aliases_and_an_interruption(show):
    page = show(iter(MARKET), aliases={"orbitx": "Nova 5"}, total=40)
    assert texts(page, ".matrix tbody th") == ["Nova 5", "(no product)"]
    assert "only 2 of 40 conversations" in page.inner_text("#unread")


def test_sentences_are_counted_by_target_and_holder(show):
    page = show(SENTENCES)
    assert "Target and holder" in texts(page, "h2")
    assert texts(page, ".matrix thead th") == ["Product", "(overall)", "We", "I"]


def test_posts_without_findings_can_still_be_read(show):
    page = show(THREADS[2:])
    expect(page.locator("main")).to_contain_text("Nothing was found")
    page.get_by_role("link", name="Threads").click()
    page.get_by_text("Hello?").click()
    expect(page.locator(".post p")).to_have_text(["Hello?", "", "Nobody here."])


def test_a_notebook_shows_a_thread():
    shown = render_thread(HOSTILE)._repr_html_()
    assert re.search(r'<mark class="negative"[^>]*>poor</mark>', shown)
    assert "<img" not in shown
    assert '<mark class="mixed">much better than' in render_thread(MARKET[0])

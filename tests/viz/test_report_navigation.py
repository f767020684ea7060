"""Moving about the report: by keyboard, through the history, and on a phone."""

import pytest

from tests.analysis.market import MARKET
from tests.tiny import thread

expect = pytest.importorskip("playwright.sync_api").expect
UNCOVERED = """() => {
  const box = document.activeElement.getBoundingClientRect();
  return document.activeElement.contains(document.elementFromPoint(box.x + 4, box.y + 4));
}"""
LONG = thread(
    "long",
    [
        (-1, "ana", "Is the Nova 5 any good?"),
        *((0, f"s{n}", f"Following, number {n}.") for n in range(200)),
        (0, "bo", "Some words first.\n" * 200 + "Its hinge is flimsy." + "\nAnd after." * 200),
    ],
    [("Nova 5", "hinge", "flimsy", "negative")],
)


def tab_to(page, words):
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("(w) => document.activeElement.matches(w)", words):
            return
    pytest.fail(f"Tab never reaches {words}")


@pytest.mark.parametrize("width", [1280, 320])
def test_by_keyboard_from_a_count_to_its_thread_and_back(show, width):
    page, focused = show(MARKET, width=width), ":focus"
    if width == 320:
        tab_to(page, "#filters summary")
        page.keyboard.press("Enter")
    tab_to(page, "[name=q]")
    page.keyboard.type("batter")
    tab_to(page, "[name=sentiment]")
    page.keyboard.type("neg")
    tab_to(page, ".topics .headline")
    page.keyboard.press("Enter")
    expect(page.locator(".quotes > li")).to_have_count(3)
    tab_to(page, "li:nth-child(2) .quote")
    page.keyboard.press("Enter")
    expect(page.locator(focused)).to_have_text("poor")
    tab_to(page, ".post .back")
    page.keyboard.press("Enter")
    expect(page.locator(focused)).to_contain_text("Its battery is poor.")
    assert "q=batter" in page.url and "sentiment=negative" in page.url


def test_back_returns_to_the_same_link_in_an_opened_list(show, sample):
    page = show(sample, "view=quotes")
    page.locator("button[name=quotes]").press("Enter")
    expect(page.locator(".quote").nth(40)).to_be_focused()
    page.locator(".quote").nth(60).press("Enter")
    expect(page.locator(".post.chosen")).to_be_visible()
    page.go_back()
    expect(page.locator(".quote").nth(60)).to_be_focused()
    expect(page.locator(".quote").nth(60)).to_be_in_viewport()


@pytest.mark.parametrize("view", ["quotes", "compare"])
def test_shift_tab_never_hides_the_focus_behind_the_bar(show, view):
    page = show(MARKET, f"view={view}", height=500)
    links = page.locator(".quotes a, .comparison a")
    links.last.focus()
    assert page.evaluate("scrollY") > 300
    for _ in range(links.count() - 1):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(UNCOVERED)


def test_the_controls_agree_with_the_counts_after_leaving_and_returning(show, tmp_path):
    page = show(MARKET)
    page.select_option("[name=sentiment]", "negative")
    (tmp_path / "elsewhere.html").write_text("Elsewhere")
    page.goto((tmp_path / "elsewhere.html").as_uri())
    page.go_back()
    expect(page.locator("[name=sentiment]")).to_have_value("negative")
    expect(page.locator("#totals a")).to_have_text("7 of 13 findings")


def test_a_whole_quote_leads_to_its_span_in_a_long_post_of_a_long_thread(show):
    page = show([LONG])
    page.get_by_text("flimsy").click()
    expect(page.locator(".post mark.opinion")).to_be_in_viewport(ratio=1)
    assert page.evaluate(UNCOVERED)
    expect(page.locator(".post mark.target")).to_have_text("Nova 5")
    page.click("button[name=earlier]")
    expect(page.locator(".post")).to_have_count(202)


def test_nothing_is_cut_off_on_a_phone(show):
    page = show(MARKET, width=320, height=640)
    neutral = page.locator(".counts .neutral").first.bounding_box()
    assert neutral["x"] + neutral["width"] <= 320
    assert page.locator(".track .negative").first.bounding_box()["width"] > 100
    page.click("#filters summary")
    for view in ("Compare", "Trends", "Threads", "Names", "Overview", "Quotes"):
        page.locator("nav").get_by_text(view).click()
        expect(page.locator("[aria-current]")).to_have_text(view)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator(".quote").first.click()
    expect(page.locator(".post.chosen")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 320

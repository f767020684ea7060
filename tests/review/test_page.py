"""The app in a real browser, against the real server and its files."""

import multiprocessing
from dataclasses import replace

import pytest

from tcda_pyg.analysis import read_grouping
from tcda_pyg.analysis.provenance import read_provenance
from tcda_pyg.core.conversation import Review
from tcda_pyg.core.corrections import carry_over
from tcda_pyg.review.labels import for_review
from tests.review.desk import FINDINGS, GLARE, MARKUP, claims, finished, scored, serving
from tests.tiny import thread

expect = pytest.importorskip("playwright.sync_api").expect
PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def visit(browser):
    contexts, errors = [], []

    def open_page(desk, view="", **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(desk.address + view)
        page.wait_for_selector("h1")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def press(page, keys):
    """Press keys, and wait as a person would for another thread to appear."""
    for key in keys.split():
        page.keyboard.press(key)
        if key in ("d", "n", "u", "Shift+D"):
            page.wait_for_selector("main:not([aria-busy=true])")


def type_to_select(page, words, then):
    press(page, "/")
    page.keyboard.type(words)
    press(page, f"Enter {then}")


def tab_to(page, locator, key="Tab"):
    for _ in range(30):
        if locator.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press(key)
    raise AssertionError(f"the keyboard does not reach {locator}")


def stored(page, desk, place):
    expect(page.locator("#saved")).to_have_text("Saved")
    return desk.stored()[place]


def word(page, text):
    return page.locator(".text").get_by_text(text, exact=True).first


def test_a_thread_is_corrected_by_keyboard_alone(desk, visit):
    page = visit(desk)
    expect(page.locator("h1")).to_contain_text("Thread 2")
    press(page, "f a r")
    type_to_select(page, "in the dark", "3")
    type_to_select(page, "orbit x", "p")
    press(page, "ArrowRight ArrowRight ArrowRight o ArrowLeft ArrowLeft Shift+ArrowLeft s")
    conversation = stored(page, desk, 1)
    assert claims(conversation.quadruples) == [
        ("Nova 5", "battery life", "really superb", "negative"),
        ("Orbit X", "in the", "dark", "neutral"),
    ]
    assert claims(conversation.review.rejected) == [
        ("Nova 5", "night camera", "too blurry", "negative")
    ]
    assert not conversation.review.done

    press(page, "Shift+S Shift+P ArrowDown j a d")
    expect(page.locator("h1")).to_contain_text("Thread 3")
    expect(page.locator("#count")).to_have_text("1 of 3 done")
    conversation = stored(page, desk, 1)
    assert claims(conversation.quadruples)[1:] == [
        (None, None, "dark", "neutral"),
        ("Orbit X", None, "rather like", "positive"),
    ]
    assert conversation.review.done == set(conversation.index)

    press(page, "u " * 11)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert stored(page, desk, 1) == FINDINGS[1]


def test_an_opinion_moved_to_another_post_does_not_come_back(desk, visit):
    page = visit(desk)
    type_to_select(page, "in the dark", "o")
    corrected = stored(page, desk, 1)
    assert [claim[2] for claim in claims(corrected.review.rejected)] == ["really superb"]
    reported, _ = carry_over(corrected, FINDINGS[1])
    assert claims(reported.quadruples) == claims(corrected.quadruples)


def test_done_accepts_the_findings_but_no_suggestion_and_the_queue_runs_out(desk, visit):
    page = visit(desk)
    press(page, "? d")
    expect(page.get_by_role("heading", name="How to review")).to_be_focused()
    press(page, "Escape n")
    expect(page.locator("h1")).to_contain_text("Thread 3")
    press(page, "d d d")
    expect(page.locator("h1")).to_have_text("Every thread is done")
    nova = desk.stored()[1]
    assert [item.score for item in nova.quadruples] == [None, None] and not nova.review.suggested
    tab_to(page, page.get_by_role("link", name="Thinking of"))
    press(page, "Enter")
    expect(page.locator(".badge")).to_have_text("done")
    press(page, "Shift+D")
    expect(page.locator("#count")).to_have_text("2 of 3 done")


def test_posts_stay_text_and_a_dragged_span_is_right_after_emoji(desk, visit):
    page = visit(desk, "#review/3")
    assert MARKUP in page.locator(".text").first.inner_text()
    start, end = (word(page, text).bounding_box() for text in ("case", "feels"))
    page.mouse.move(start["x"] + start["width"] / 2, start["y"] + 5)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] / 2, end["y"] + 5, steps=3)
    page.mouse.up()
    page.get_by_role("button", name="Aspect").click()
    type_to_select(page, "很耐用", "1")
    assert claims(stored(page, desk, 2).quadruples) == [
        (MARKUP, "case feels", "cheap", "negative"),
        (MARKUP, None, "很耐用", "positive"),
    ]
    for view in ("Threads", "Names"):
        page.get_by_role("link", name=view).click()
        expect(page.locator(".list").first).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0 and page.title() == "Review"


def test_it_works_by_touch_on_a_small_phone(desk, visit):
    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 320

    page = visit(desk, **PHONE)
    page.get_by_role("button", name="Reject").tap()
    page.get_by_role("button", name="Accept").tap()
    row, bar = (page.locator(own).bounding_box() for own in (".finding[aria-current=true]", "#bar"))
    assert row["y"] >= 0 and row["y"] + row["height"] <= bar["y"] and fits()
    word(page, "I").tap()
    word(page, "like").tap()
    assert fits()
    page.get_by_role("button", name="Opinion").tap()
    page.get_by_role("button", name="Remove the product").tap()
    page.get_by_role("button", name="Done").tap()
    expect(page.locator("h1")).to_contain_text("Thread 3")
    assert claims(desk.stored()[1].quadruples) == [
        ("Nova 5", "night camera", "too blurry", "negative"),
        (None, None, "I rather like", "positive"),
    ]
    for view, heading in ("Threads", "to review"), ("Names", "Names"), ("Retrain", "Retrain"):
        assert fits()
        page.get_by_role("link", name=view).tap()
        expect(page.locator("h1")).to_contain_text(heading)
    expect(page.get_by_role("button", name="Retrain")).to_be_disabled()


def test_a_finding_out_of_sight_is_shown_before_it_is_judged(tmp_path, visit):
    long = thread("long", [(-1, "a", "Well.\n" * 60 + "Fine")], [(None, None, "Fine", "positive")])
    with serving(tmp_path / "a.jsonl", [for_review(scored(long, 0.5))]) as desk:
        page = visit(desk, **PHONE)
        press(page, "r")
        expect(page.locator(".finding.open")).to_be_in_viewport()
        press(page, "r")
        assert stored(page, desk, 0).quadruples == ()


def test_two_tabs_never_overwrite_each_other(desk, visit):
    first, second = visit(desk), visit(desk)
    press(first, "r")
    stored(first, desk, 1)
    press(second, "f")
    expect(second.get_by_role("alert")).to_contain_text("not saved. This thread was changed")
    expect(second.locator(".finding.rejected")).to_have_count(1)
    press(second, "j f")
    stored(second, desk, 1)
    press(first, "u")
    expect(first.locator("#saved")).to_have_text("Not saved")
    assert claims(desk.stored()[1].quadruples) == [
        ("Nova 5", "night camera", "too blurry", "positive")
    ]


def test_a_stopped_server_is_told_and_the_thread_stays(tmp_path, visit):
    with serving(tmp_path / "a.jsonl", FINDINGS) as desk:
        page = visit(desk)
    press(page, "d")
    expect(page.get_by_role("alert")).to_contain_text("not saved. The server does not answer")
    expect(page.locator("h1")).to_contain_text("Thread 2")
    expect(page.locator(".badge")).to_have_count(0)


def test_the_threads_of_one_conversation_share_its_first_post(tmp_path, visit):
    posts = [(-1, "op", "Nova is fine"), *((0, "x", f"reply {n}") for n in range(20))]
    conversation = scored(thread("big", posts, [("Nova", None, "fine", "positive")]), 0.5)
    with serving(tmp_path / "a.jsonl", [for_review(conversation)]) as desk:
        page = visit(desk)
        press(page, "f d")
        expect(page.locator("h1")).to_contain_text("part 2 of 2")
        expect(page.locator(".post.checked .finding.accepted.negative")).to_have_count(1)
        press(page, "d")
        expect(page.locator("h1")).to_have_text("Every thread is done")
        page.goto(f"{desk.address}#review/1")
        page.get_by_role("button", name="Reopen").click()
        expect(page.locator("#count")).to_have_text("1 of 2 done")


def test_names_are_merged_and_split_by_keyboard(desk, visit):
    def product():
        return read_grouping(desk.api.names.path).name("products", "Lumen Book")

    page = visit(desk)
    tab_to(page, page.get_by_role("link", name="Names"), "Shift+Tab")
    press(page, "Enter")
    tab_to(page, page.get_by_role("button", name="Merge or rename Lumen Book"))
    press(page, "Enter")
    page.keyboard.type("nova 5\n")
    expect(page.locator(".names li").first).to_contain_text("3 findings")
    assert product() == "Nova 5"
    tab_to(page, page.get_by_role("button", name="Split off Lumen Book"))
    press(page, "Enter")
    expect(page.locator(".names li").first).to_contain_text("2 findings")
    assert product() == "Lumen Book"
    tab_to(page, page.get_by_role("button", name="Undo"), "Shift+Tab")
    press(page, "Enter")
    expect(page.locator(".names li").first).to_contain_text("3 findings")
    assert product() == "Nova 5"


def test_retraining_is_cancelled_and_then_run_to_a_better_model(
    tmp_path, visit, thread_model, quick_recipe
):
    def mistaken(item):
        return for_review(
            replace(item, quadruples=[replace(item.quadruples[0], sentiment="positive", score=0.9)])
        )

    begun = replace(GLARE[13], quadruples=(), review=Review(rejected=GLARE[13].quadruples))
    conversations = [*map(finished, GLARE[:11]), *map(mistaken, GLARE[11:13]), begun]
    job = {"base": str(thread_model), "recipe": quick_recipe}
    with serving(tmp_path / "a.jsonl", conversations, **job) as desk:
        page = visit(desk, "#retrain", **PHONE)
        tab_to(page, page.get_by_role("button", name="Retrain"))
        press(page, "Enter")
        expect(page.get_by_role("progressbar")).to_be_visible()
        press(page, "Enter")
        expect(page.locator("main")).to_contain_text("Cancelled.")
        assert not multiprocessing.active_children()
        assert [file.name for file in tmp_path.iterdir()] == ["a.jsonl"]

        press(page, "Enter")
        on_screen = visit(desk, "#review/13")
        assert desk.wait_for_retraining()["state"] == "finished"
        expect(page.locator("main h2")).to_have_text("The new model is better, and is kept")
        expect(page.locator("tr").last).to_have_text("Both together (lenient F1)0.0%100.0%")
        expect(page.locator("main")).to_contain_text("Measured on 2 threads with 2 findings")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        after = desk.stored()
        press(on_screen, "a")
        stored(on_screen, desk, 12)
    assert claims(after.pop(11).quadruples) == claims(GLARE[11].quadruples)
    assert after == conversations[:11] + conversations[12:]
    assert [card.name for card in read_provenance(tmp_path / "a.jsonl").models] == ["a.model"]

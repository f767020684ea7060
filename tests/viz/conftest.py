import shutil

import pytest

from tcda_pyg.viz import write_report


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.set_default_timeout(10_000)
    return page


@pytest.fixture
def show(tab, tmp_path):
    """Open the report on some results. A test fails if the page raises or fetches anything."""
    path, faults = tmp_path / "report.html", []

    def fetched(request):
        if not request.url.startswith(tmp_path.as_uri()):
            faults.append(request.url)

    def raised(error):
        faults.append(error)

    def open_report(results, address="", width=1280, height=800, **options):
        write_report(results, path, **options)
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(f"{path.as_uri()}#{address}")
        return tab

    tab.on("request", fetched)
    tab.on("pageerror", raised)
    yield open_report
    tab.remove_listener("request", fetched)
    tab.remove_listener("pageerror", raised)
    assert faults == []

"""Takes the manual's pictures of `tcda review`, with the shipped model and Chromium."""

import shutil
import signal
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).parent


def take(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": 1000, "height": height})
    page.wait_for_selector("#saved:text-is('Saved')")
    Image.open(BytesIO(page.screenshot())).quantize().save(DOCS / f"{name}.png", optimize=True)


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    command = [sys.executable, "-m", "tcda_pyg", "review", DOCS / "comments.csv"]
    command += ["--labels", Path(folder, "labels.jsonl")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(".finding")
            page.keyboard.press("a")
            take(page, "review", 720)
            page.get_by_role("link", name="Names").click()
            page.get_by_label("Aspects").check()
            page.locator(".merge").nth(1).click()
            take(page, "review-names", 440)
        finally:
            server.send_signal(signal.SIGINT)

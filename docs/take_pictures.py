"""Takes the manual's pictures of the report on phones.csv, with the shipped model and Chromium."""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tcda_pyg.cli import main

DOCS = Path(__file__).parent
PICTURES = {
    "report": ("", 760),
    "report-compare": ("view=compare&c=Lumen+Mini", 660),
    "report-trends": ("view=trends&period=month&product=Nova+5", 800),
}

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder, "report.html")
    if status := main(["report", str(DOCS / "phones.csv"), "--output", str(report)]):
        raise SystemExit(status)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, (address, height) in PICTURES.items():
        page = browser.new_page(viewport={"width": 1200, "height": height})
        page.goto(f"{report.as_uri()}#{address}")
        picture = Image.open(BytesIO(page.screenshot()))
        picture.quantize().save(DOCS / f"{name}.png", optimize=True)

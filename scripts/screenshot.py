"""Take the README's picture of the leaderboard's site. It needs Playwright, and Chromium on PATH.

python scripts/screenshot.py [--suite NAME] [--out FILE] [--submissions DIR] [--whole]
"""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import lmdbench

REPOSITORY = Path(__file__).resolve().parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WIDTH = 1320


@contextmanager
def browser_page() -> Iterator[Page]:
    """An offline page in headless Chromium."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser.new_page(viewport={"width": WIDTH, "height": 900}, offline=True)
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="dispatch-v1")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "docs/images/leaderboard.png")
    parser.add_argument("--submissions", type=Path, default=REPOSITORY / "submissions")
    parser.add_argument("--whole", action="store_true", help="the page down to its end")
    asked = parser.parse_args()
    if CHROMIUM is None:
        parser.error("there is no chromium on PATH")
    with TemporaryDirectory() as folder, browser_page() as page:
        site = Path(folder)
        lmdbench.leaderboard(asked.submissions, out=site / "leaderboard.md", html=site)
        page.goto(f"{(site / 'index.html').as_uri()}#{asked.suite}")
        page.locator(".counts dd:visible").first.wait_for()
        box = page.locator(".pair:visible").bounding_box()
        assert box is not None
        top = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"]}
        page.screenshot(path=asked.out, full_page=True, clip=None if asked.whole else top)
    print(f"Wrote {asked.out}")


if __name__ == "__main__":
    main()

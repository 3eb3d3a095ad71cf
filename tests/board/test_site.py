import re

import pytest

import lmdbench
from tests.board.entrants import AWKWARD_NAMES, SMALL, ByDeadline, enter, played

pytest.importorskip("playwright")
from playwright.sync_api import expect

from scripts.screenshot import CHROMIUM, browser_page

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(good, poor, tmp_path_factory):
    root = tmp_path_factory.mktemp("board")
    entries = root / "submissions"
    enter(poor, "a poor one", submissions=entries)
    for name in AWKWARD_NAMES:
        enter(good, name, description=name, authors=name, submissions=entries)
    enter(played(ByDeadline, "courier-v1"), "router", submissions=entries)
    lmdbench.leaderboard(entries, out=root / "leaderboard.md", html=root / "site")
    return root / "site"


@pytest.fixture(scope="module")
def tab():
    with browser_page() as page:
        page.set_default_timeout(60_000)
        yield page


@pytest.fixture
def page(tab, site):
    """The site, opened afresh. It must raise no error, and load nothing but its own files."""
    errors, loaded = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: errors.append(message.text))
    tab.on("request", lambda request: loaded.append(request.url))
    tab.goto((site / "index.html").as_uri())
    tab.locator(".counts dd:visible").first.wait_for()
    yield tab
    assert not errors and all(url.startswith(site.as_uri()) for url in loaded)


def column(page, number):
    return page.locator(f"tbody:visible td:nth-child({number})").all_text_contents()


def counts(page):
    terms, figures = (
        page.locator(f".counts:visible {t}").all_text_contents() for t in ("dt", "dd")
    )
    return dict(zip(terms, figures, strict=True))


def test_names_stay_text(page):
    assert column(page, 2) == [*sorted(AWKWARD_NAMES), "a poor one"]
    assert page.locator("dd.description").all_text_contents() == sorted(AWKWARD_NAMES)
    assert page.evaluate("window.broken") is None and page.locator("img").count() == 0


def test_a_heading_sorts_by_number_in_both_directions(page):
    heading = page.get_by_role("button", name="Distance (m)")
    for descending in False, True:
        heading.click()
        metres = [float(text.replace(",", "")) for text in column(page, 7)]
        assert metres == sorted(metres, reverse=descending)
    assert column(page, 2)[0] == "a poor one"


def test_a_family_filters_the_table_the_charts_and_the_replay(page, good):
    before = page.locator(".speed:visible").inner_html()
    page.locator(".family:visible").select_option("40-6-3-A-S")
    expected = lmdbench.Run(solver=good.solver, episodes=good.episodes[-5:]).score
    assert column(page, 4)[0] == f"{expected:.1f}"
    assert page.locator(".speed:visible").inner_html() != before
    assert page.locator(".speed:visible circle").count() == len(AWKWARD_NAMES) + 1
    expect(page.locator(".counts:visible dd").last).to_have_text(f"{good.episodes[-5].cost:.1f}")


def test_the_slider_goes_through_a_day_to_the_evaluators_result(page, good):
    slider, canvas = page.locator(".time:visible"), page.locator("canvas:visible")
    slider.fill("0")
    at_dawn = canvas.evaluate("canvas => canvas.toDataURL()")
    assert counts(page)["on time"] == "0"
    slider.fill(slider.get_attribute("max"))
    assert int(counts(page)["on time"]) == round(10 * good.episodes[0].metrics["on_time_rate"])
    assert counts(page)["open"] == "0"
    assert canvas.evaluate("canvas => canvas.toDataURL()") != at_dawn
    slider.fill("0")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".clock:visible")).not_to_have_text("0:00")


def test_the_courier_tab_has_every_trade_off_and_the_days_events(page):
    page.get_by_role("link", name="courier-v1").click()
    expect(page.locator(".trade-offs:visible svg")).to_have_count(6)
    expect(page.locator(f"[data-suite={SMALL}]")).to_be_hidden()
    page.locator(".counts dd:visible").first.wait_for()
    page.locator(".time:visible").fill("3600")
    expect(page.locator(".caption:visible")).to_have_text(re.compile("Last event, 1:00"))

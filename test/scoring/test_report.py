"""report.html in a real browser."""

import shutil

import pytest

from social_metrics.scoring.batch import score
from social_metrics.wire.guard import GUARD_STATE
from testbed.bag_formats import START, our_bag, pass_scenes, recorded, track_table

HOSTILE_TRIAL = "=<img src=x onerror=alert(1)> & \"q'{{7+7}}"
HOSTILE_PERSON = "</script><script>alert(2)</script><!--"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    guard = [
        ("/guard", GUARD_STATE, START + t, {"state": state, "reason": "obstacle"})
        for t, state in ((6, "stop"), (7, "clear"))
    ]
    our_bag(folder / "in/a", recorded(pass_scenes(0.7)) + guard)
    track_table(folder / "in/b.csv", pass_scenes(2.0))
    track_table(folder / "in/c.csv", pass_scenes(0.3))
    track_table(folder / "in" / f"{HOSTILE_TRIAL}.csv", pass_scenes(others=[(HOSTILE_PERSON, (4, -2), (0, 0))]))
    (folder / "in/d.mcap").touch()
    score(folder / "in", folder / "out", jobs=1)
    return folder / "out/report.html"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, report):
    """Open at trial a. The test fails if the page logs anything, shows a dialog or asks for another file."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 900}, offline=True), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(str(fault)))
    page.on("request", lambda request: request.url.startswith((report.as_uri(), "data:")) or faults.append(request.url))
    page.goto(report.as_uri() + "#trial=a")
    yield page
    page.close()
    assert faults == []


def names(page):
    return page.locator("#trials tbody tr:visible td:first-child").all_text_contents()


def readout(page, column):
    return page.text_content(f"#charts span[data-column={column}]")


def test_names_are_escaped_in_the_file(report):
    text = report.read_text("utf-8")
    assert "<img" not in text
    assert "<script>alert" not in text


@pytest.mark.needs_tools
def test_the_overview_sorts_and_filters(page):
    assert names(page) == [HOSTILE_TRIAL, "a", "b", "c", "d"]
    page.click("th[data-column=min_distance]")
    assert names(page) == ["c", "a", HOSTILE_TRIAL, "b", "d"]
    page.click("th[data-column=min_distance]")
    assert names(page) == ["b", HOSTILE_TRIAL, "a", "c", "d"]
    page.fill("#filter", "Contact")
    assert names(page) == ["c"]


@pytest.mark.needs_tools
def test_the_slider_moves_the_replay_and_the_curves_show_their_values(page):
    assert page.text_content("#clock") == "4.0 / 8.0 s"
    assert readout(page, "distance") == "0.70 m"
    abreast = page.locator("#robot").bounding_box()["x"]
    page.fill("#time", "2")
    assert page.locator("#robot").bounding_box()["x"] < abreast - 50
    # 5 m apart along the hallway and 0.7 m across, closing at 2.5 m/s.
    assert [readout(page, column) for column in ("potential", "pttc", "speed")] == ["0.30", "2.04 s", "1.40 m/s"]
    for column in ("potential", "robot", "human", "pttc"):
        assert page.get_attribute(f"path[data-column={column}]", "d").count("L") > 30
    assert page.locator("svg[aria-label=Engagement] rect").count() > 0
    page.fill("#time", "6.5")
    assert "Stopped by the guard: obstacle" in page.text_content("#map")
    assert (page.text_content("#stop-count"), readout(page, "pttc")) == ("1", "∞")


@pytest.mark.needs_tools
def test_it_plays_to_the_end_and_follows_the_keys(page):
    page.check("#follow")
    page.fill("#time", "7.8")
    page.click("#play")
    page.locator("#clock", has_text="8.0 / 8.0 s").wait_for()
    page.keyboard.press("ArrowLeft")
    assert page.text_content("#clock") == "7.9 / 8.0 s"
    page.keyboard.press("n")
    assert (page.text_content("#name"), page.text_content("#stop-count")) == ("b", "not recorded")
    page.go_back()
    page.locator("#name", has_text="a").wait_for()


@pytest.mark.needs_tools
def test_a_failed_trial_shows_its_reason_and_no_replay(page):
    page.click("#trials a:text-is('d')")
    assert "empty" in page.text_content("#reasons")
    assert page.locator("#replay").is_hidden()


@pytest.mark.needs_tools
def test_names_stay_text(page):
    page.click("#trials tbody tr:first-child")
    page.reload()
    assert page.text_content("#name") == HOSTILE_TRIAL
    page.select_option("#person", label=HOSTILE_PERSON)
    assert HOSTILE_PERSON in page.text_content("#map")
    assert HOSTILE_PERSON in page.text_content("#encounters")
    assert page.locator("img").count() == 0


@pytest.mark.needs_tools
def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

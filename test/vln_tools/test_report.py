"""The report, in a real browser that is offline."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from helpers import error_of, vln, vln_here, vln_json
from vln_core import protocols
from vln_core.episode import Episode, write_episodes
from vln_core.flight import Flight
from vln_core.messages import Outcome
from vln_core.mission import Ending
from vln_sim.routes import route
from vln_sim.searches import search
from vln_sim.town import FIRST_UNSEEN, search_town, town
from vln_tools.report.story import Thinned

HOSTILE = "</script><img src=x onerror=document.title='owned'><!-- & \"' \u2028"
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    page, troubles = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on(
        "request", lambda sent: sent.url.startswith(("file:", "data:")) or troubles.append(sent.url)
    )

    def visit(file):
        page.goto(Path(file).absolute().as_uri())
        return page

    yield visit
    assert troubles == []


def test_the_slider_steps_through_the_demos_frames_actions_regions_and_words(visit):
    demo = vln_json("demo")
    page = visit(demo["report"])
    assert page.locator(".badge").inner_text() == "success"

    def at(step):
        page.locator("input").fill(str(step))
        words = page.locator(".instruction span").evaluate_all(
            "s => s.map(w => [w.style.background, w.innerText])"
        )
        return {
            "action": page.locator(".chosen td").first.inner_text(),
            "word": max(words, key=lambda pair: float(pair[0].rpartition("/")[2].strip(" )")))[1],
            "picture": page.locator(".camera image").get_attribute("href"),
            "place": page.locator(".drone").get_attribute("transform"),
        }

    first, early, last = at(0), at(8), at(demo["steps"] - 1)
    assert (first["action"], early["action"], last["action"]) == ("up", "forward 9 m", "stop")
    assert early["word"] in "orange power plant." and last["word"] in "ivory domed building."
    assert all(first[key] != last[key] for key in ("picture", "place"))
    assert page.locator(".region").count() == 32
    assert all(
        text in page.inner_text("body")
        for text in (f"stopped after {demo['steps']} steps", "frame to command")
    )
    assert "already exists" in error_of(vln("report", demo["bag"], "--out", demo["report"]))
    assert "no mission 2" in error_of(vln("report", demo["bag"], "--mission", 2))


def test_an_evaluation_shows_controls_and_causes_and_each_failure_opens(visit):
    episodes = [route(town(FIRST_UNSEEN), number) for number in range(4)]
    episodes[1] = episodes[1].model_copy(update={"goal": (0, 0, 500)})
    write_episodes(Path("routes.json"), episodes)
    evaluate = "eval", "lightvln", "--episodes", "routes.json", "--out"
    page = visit(vln_here(*evaluate, "ours", "--controls")["report"])
    text = page.inner_text("body")
    assert all(
        each in text
        for each in (
            "75.0%",
            "30.1% to 95.4%",
            "control: blind",
            "control: swapped",
            "town-1000000",
        )
    )
    page.locator("details[open] a").click()
    page.locator(".chosen").wait_for()
    assert (page.inner_text("h1"), page.inner_text(".badge")) == (episodes[1].id, "stopped early")

    vln_here(*evaluate, "expert", "--agent", "stop")
    page = visit(vln_here("report", "ours", "expert", "--out", "both.html")["report"])
    assert "only some runs solve: 3" in page.inner_text("body").lower()


def test_a_search_shows_its_maps_and_an_instruction_full_of_html_as_text(visit):
    episode = search(search_town(FIRST_UNSEEN), 0)
    typed = episode.instruction + " <b>&amp;</b></script>"
    changes = {"id": HOSTILE, "instruction": typed, "goal": (0, 0, 500)}
    write_episodes(Path("searches.json"), [episode.model_copy(update=changes)])
    page = visit(vln_here("eval", "aeroduo", "--episodes", "searches.json")["report"])
    page.locator("details[open] a").click()
    page.locator("input").press("End")
    assert page.locator(".instruction").text_content().split() == typed.split()
    assert page.locator("h1").text_content() == HOSTILE
    assert (page.locator("img, p b").count(), page.title() != "owned") == (0, True)
    assert page.locator(".map image").count() == 3  # the town, the orthophoto and the forecast
    assert page.locator(".detection").count() >= 3


@pytest.mark.parametrize(
    ("ending", "xs", "cause"),
    [
        (Ending.STOPPED, [0, 90], ""),
        (Ending.STOPPED, [0, 100, 150], "passed the goal"),
        (Ending.STOPPED, [0, 55], "stopped early"),
        (Ending.STOPPED, [0, -60], "wrong landmark"),
        (Ending.COLLISION, [0, 100], "collision"),
        (Ending.STEP_LIMIT, [0, 50], "timeout"),
        (Ending.FAULT, [0, 100], "infrastructure"),
    ],
)
def test_each_failure_has_one_cause(ending, xs, cause):
    reference = [(x, 0, 0) for x in range(0, 101, 10)]
    episode = Episode(
        id="", instruction="", scene="", start=(0, 0, 0, 0), goal=reference[-1], reference=reference
    )
    outcome = Outcome(1, ending, "", [], [(x, 0, 0) for x in xs], 0)
    assert protocols.strict(Flight.of(episode, outcome))["cause"] == cause


def test_a_long_flight_is_thinned_evenly_and_keeps_its_end():
    for count in 5, 16, 17, 1000:
        kept = Thinned(16)
        for number in range(count):
            kept.add(number)
        *even, last = kept.items()
        assert (last, len(even) < 17) == (count - 1, True)
        assert even == list(range(0, even[-1] + 1, even[1]))

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from device.cues.cue import Cue, Priority
from device.cues.table import make_cue
from device.rooms.plan import RoomPlan
from device.site.model import Room
from tests.site_surveys import made_up_site
from workbench.report.floors import stays
from workbench.report.overview import Visit, tables
from workbench.report.page import write_report
from workbench.report.record import EstimatedPoint, Mishap, TruePoint, WalkRecord

MARKUP = '</script><img src=x onerror="document.title=1"> & café'
# Presses keys on the slider, then leaves what the page shows where --dump-dom prints it.
PROBE = """<script>
const slider = document.querySelector("input"), one = selector => document.querySelector(selector);
const heard = ["PageUp", "PageUp", "ArrowLeft"].map(key => {
  slider.dispatchEvent(new KeyboardEvent("keydown", {key}));
  return slider.getAttribute("aria-valuetext");
});
const plan = one(".plan use").getBoundingClientRect(), goal = one(".goal").getBoundingClientRect();
document.body.textContent = JSON.stringify({
  heard, title: one("#walk-1").textContent, images: document.images.length, labels: slider.labels.length,
  current: one("[aria-current]").cells[0].textContent, figures: one("dl").innerText,
  goal: [(goal.x + goal.width / 2 - plan.x) / plan.width, (plan.bottom - goal.y - goal.height / 2) / plan.height],
  fetched: performance.getEntriesByType("resource").length,
});
</script>"""


def walk():
    cues = [Cue(t * 10**9, "turn", text, (), Priority.TURN, 0) for t, text in ((1, "Turn left."), (3, MARKUP))]
    truth = [TruePoint(t * 10**9, 1.0 + t, 1.0) for t in range(4)]
    estimates = [EstimatedPoint(t * 10**9, 1.0 + t, 1.25, 0.1, t > 1) for t in range(4)]
    return WalkRecord(MARKUP, {"arrived": True}, cues, truth, estimates, MARKUP, [Mishap(10**9, 2, 1, "bump")])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_report_in_a_browser(tmp_path):
    path, summary = tmp_path / "report.html", {"success_rate": 0.9, "distance_m": 31.234, "walks": []}
    write_report(path, made_up_site(places=[(MARKUP, 4.0, 2.0)]), [walk()], summary, simulated=True)
    path.write_text(path.read_text().replace("</body>", f"{PROBE}</body>"))
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}/profile"]
    page = subprocess.run(["chromium", *flags, "--dump-dom", path.as_uri()], capture_output=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", page.decode(), re.S)[1]))
    assert seen["heard"][0] == (
        "1.0 seconds. Not sure; perhaps at x 2.0, y 1.3, give or take 0.10 m. True error 0.25 m. Last cue: Turn left."
    )
    assert seen["heard"][1].endswith(MARKUP)
    assert seen["heard"][2].startswith("2.0 seconds. At x 3.0")
    assert [seen[key] for key in ("title", "images", "labels", "current", "fetched")] == [MARKUP, 0, 1, "0:01.0", 0]
    assert seen["figures"].split("\n") == ["Success rate", "90%", "Distance", "31.2 m"]
    assert seen["goal"] == pytest.approx([4 / 5, 2 / 3], abs=0.01)


def test_many_walks_are_counted_by_room_and_route():
    site = made_up_site(places=[])
    site = replace(site, rooms=(Room("hall", site.floors[0].name, ((0, 0), (2.5, 0), (2.5, 3), (0, 3))),))
    path = [EstimatedPoint(t * 10**8, 1 + t / 50, 1.0, 0.1, True, 1.4) for t in range(151)]
    told = [(0, "destination"), (2, "stop"), (3, "head"), (11, "position_lost"), (14, "arrived")]
    cues = [make_cue(kind, t * 10**9, place="lift", where="ahead", motor="centre") for t, kind in told]
    walks = [WalkRecord("a", {}, cues, None, path), WalkRecord("b", {}, cues[:1], None, path[:21])]
    rooms, routes = tables([Visit(walk, stays(walk, site, RoomPlan(site))) for walk in walks], site)
    assert rooms.rows == [("hall", "0:10.0", 2, 1, 0), ("corridors", "0:07.0", 1, 0, 1)]
    assert routes.rows == [("hall", "Going to lift.", 2, 1, "0:14.0")]


def test_a_report_needs_no_site_and_no_path(tmp_path):
    write_report(tmp_path / "report.html", None, [WalkRecord("empty"), walk()], {}, simulated=False)
    page = (tmp_path / "report.html").read_text()
    assert "No cues were given." in page
    assert "bump at 0:01.0" in page
    assert "<img" not in page
    assert "Simulated" not in page

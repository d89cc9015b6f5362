"""Each folder was written by the release that it is named after, and stands for the files that users hold.

Never write one again. Its contents.json is what that release itself read back, through `contents.py`. The site is a
generated room on two floors with every table of site.toml, and the log is of a look round in it, with every topic.
"""

import json
import shutil
from pathlib import Path

import pytest

from device.geometry import separation
from device.locate.locator import Locator
from device.log.reader import read_log
from device.log.topics import LoggedPose
from device.site.store import load_site, save_site
from firmware_bridge.readings import CameraFrame
from tests.released.contents import READERS, plain

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/contents.json"))]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def only_known(now, then):
    """`now`, without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: only_known(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(only_known, now, then))
    return now


@pytest.mark.parametrize("kind", READERS)
def test_it_opens_whole(release, kind):
    then = json.loads((release / "contents.json").read_text("utf-8"))[kind]
    assert only_known(plain(READERS[kind](release)), then) == then


def test_the_logs_frames_are_still_located_in_the_site(release):
    locator, items = Locator(load_site(release / "site").visual), list(read_log(release / "walk.mcap"))
    truth = {
        item.t_ns: item.site_from_camera for item in items if isinstance(item, LoggedPose) and item.name == "truth"
    }
    frames = [item for item in items if isinstance(item, CameraFrame) and item.colour]
    assert max(separation(locator.sure_pose(frame), truth[frame.t_ns])[0] for frame in frames) < 0.1


def test_the_log_replays_in_its_site(handrail, release):
    result = json.loads(handrail("replay", release / "walk.mcap", "--json").out)
    assert result["log_complete"]
    assert any("café" in cue["text"] for cue in result["cues"])


def test_a_rebuild_keeps_what_was_typed(release, tmp_path):
    folder = shutil.copytree(release / "site", tmp_path / "site")
    before = load_site(folder)
    save_site(before, folder)
    after = load_site(folder)
    assert (set(after.places), set(after.landings)) == (set(before.places), set(before.landings))
    assert (folder / "site.toml").read_text("utf-8").count("# as typed") == 1

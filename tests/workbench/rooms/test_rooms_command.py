import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from device.runner import InlineRunner
from device.settings import Settings
from device.site.store import load_site
from firmware_bridge.readings import SECOND_NS, BodyImu, Heard, Tick
from tests.papered_rooms import OTHER_LENS, frame, paper, pose, render
from workbench.cli.main import main

LENS = OTHER_LENS.subsampled(212, 120)
PAPERS = {name: paper(seed) for seed, name in enumerate(("kitchen", "library", "cellar", "hall"))}


def turning(room, x_m, count, last_rad=6):
    return [render(PAPERS[room], pose(x_m, 2.5, yaw), LENS)[0] for yaw in np.linspace(0, last_rad, count)]


def film(path, images):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 2, (LENS.width, LENS.height))
    for image in images:
        video.write(image)
    video.release()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    (folder / "videos").mkdir()
    film(folder / "videos/kitchen.avi", turning("kitchen", 3, 16) + turning("hall", 3, 2))
    film(folder / "videos/IMG_0001.avi", turning("hall", 3, 4) + turning("library", 3, 18, 6.7))
    (folder / "videos/IMG_0001.txt").write_text("0:02 library\n")
    assert main(["rooms", "build", str(folder / "videos"), "-o", str(folder / "site")]) == 0
    return folder


def test_a_later_walk_is_cut_into_its_rooms(handrail, folder):
    film(folder / "walk.avi", [image for room in ("library", "cellar", "kitchen") for image in turning(room, 3.2, 10)])
    (folder / "true.txt").write_text("0:00 Library\n0:05 cellar\n0:10 kitchen\n")
    ran = handrail("rooms", "label", folder / "site", folder / "walk.avi", "--truth", folder / "true.txt", "--json")
    report = json.loads(ran.out)
    assert [(run["t"], run["room"]) for run in report["rooms"]] == [(0, "library"), (5, None), (10, "kitchen")]
    assert report["room_asf1"] == 1 > report["live_ff1"] > 0.8
    assert "cellar" in ran.err


def test_the_wearer_is_told_the_room_and_never_a_stale_or_unknown_one(folder):
    runner, clock = InlineRunner(load_site(folder / "site"), Settings()), iter(range(10**9, 10**12, SECOND_NS // 20))

    def answer_after(images):
        for image in images:
            for tick in range(20):
                t_ns = next(clock)
                runner.feed(
                    BodyImu(t_ns + np.arange(-9, 1) * 5_000_000, np.tile([0, -9.81, 0], (10, 1)), np.zeros((10, 3)))
                )
                if tick == 0 and image is not None:
                    runner.feed(frame(image, None, LENS, t_ns))
                runner.feed(Tick(t_ns))
        return " ".join(cue.text for cue in runner.feed(Heard(t_ns, "where")))

    assert answer_after(turning("kitchen", 2.8, 6)).startswith("You seem to be in kitchen.")
    assert runner.engine.room == "kitchen"
    assert answer_after(turning("cellar", 2.8, 3)).startswith("I do not recognise this room.")
    assert answer_after(turning("library", 2.8, 5)).startswith("You seem to be in library.")
    way_out_of_the_kitchen = turning("hall", 2.9, 5, last_rad=0.1)
    assert answer_after(way_out_of_the_kitchen).startswith("I do not recognise this room.")
    assert answer_after([None] * 4).startswith("I am not sure where we are.")


def test_what_needs_a_map_says_so(handrail, folder):
    ran = handrail("train", folder / "site", folder / "videos")
    assert (ran.status, "rooms and no map" in ran.err) == (2, True)
    assert json.loads(handrail("site", "info", folder / "site", "--json").out)["rooms"] == ["library", "kitchen"]


def test_a_mapped_site_is_never_replaced(handrail, folder, tmp_path):
    site = shutil.copytree(Path(__file__).parents[2] / "device/site/format-1/site", tmp_path / "site")
    ran = handrail("rooms", "build", folder / "videos", "-o", site)
    assert (ran.status, "left alone" in ran.err, load_site(site).visual.keyframe_count) == (2, True, 10)


@pytest.mark.parametrize(("listing", "cause"), [("0:00 hall", "with light"), ("0:00 hall\n5:00 attic", "'attic'")])
def test_a_room_that_was_not_seen_is_refused(handrail, tmp_path, listing, cause):
    film(tmp_path / "walk.avi", [np.zeros((LENS.height, LENS.width, 3), np.uint8)] * 8)
    (tmp_path / "walk.txt").write_text(listing)
    ran = handrail("rooms", "build", tmp_path / "walk.avi", "-o", tmp_path / "site")
    assert (ran.status, cause in ran.err, (tmp_path / "site").exists()) == (2, True, False)

"""Sequences without poses, filmed in papered rooms."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.mapping import stills
from calibration.mapping.kept import to_update
from calibration.mapping.mapper import map_walks
from calibration.sequence import read_sequence
from calibration.site_build.build import build_site
from calibration.tum import write_trajectory
from device.geometry import apply
from device.log.header import LogHeader
from device.log.writer import LogWriter
from device.site.store import load_site
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS
from tests.papered_rooms import PAPER_PX, frame, paper, pose, render
from workbench.simulator.survey_walk import laid_on_truth

LENS = Intrinsics(240, 180, 150.0, 150.0, 119.5, 89.5)
ROOM = paper(1)


def circle(count, start=0.0, turn=6.6, radius=0.6):
    angles = np.linspace(start, start + turn, count)
    return [pose(3 + radius * np.cos(angle), 2.5 + radius * np.sin(angle), angle) for angle in angles]


def film(folder, faces, poses, covered=()):
    folder.mkdir()
    for number, where in enumerate(poses):
        colour, depth = render(faces, where, LENS)
        taken = frame(colour * (number not in covered), depth * (number not in covered), LENS)
        (folder / f"{number}.jpg").write_bytes(taken.colour.encoded)
        cv2.imwrite(str(folder / f"{number}.png"), taken.depth.millimetres)
    for name, suffix in (("rgb", "jpg"), ("depth", "png")):
        (folder / f"{name}.txt").write_text("".join(f"{n} {n}.{suffix}\n" for n in range(len(poses))))
    (folder / "camera.txt").write_text("150 150 119.5 89.5 0 0 0 0 0 1000 240 180 120 90\n")
    return folder


def true_poses(shots, poses):
    return [poses[shot.t_ns // SECOND_NS] for shot in shots]


def worst_m(shots, poses):
    return max(
        np.linalg.norm(shot.world_from_camera[:3, 3] - truth[:3, 3])
        for shot, truth in zip(shots, true_poses(shots, poses), strict=True)
    )


ROUND, AGAIN = circle(24), circle(12, start=1.0, turn=2.8, radius=0.75)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return film(tmp_path_factory.mktemp("walks") / "first", ROOM, ROUND)


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    return film(tmp_path_factory.mktemp("walks") / "second", ROOM, AGAIN)


@pytest.fixture(scope="module")
def posed(first, tmp_path_factory):
    folder = shutil.copytree(first, tmp_path_factory.mktemp("walks") / "posed")
    write_trajectory(folder / "groundtruth.txt", ((n * SECOND_NS, one) for n, one in enumerate(ROUND)))
    return folder


@pytest.fixture(scope="module")
def site(posed):
    return build_site([posed], "room")


def test_two_walks_become_one_upright_map_with_their_places(first, second, tmp_path):
    (second := shutil.copytree(second, tmp_path / "second")).joinpath("places.csv").write_text("name,t\ndesk,5\n")
    mapped = map_walks([first, second], tmp_path / "work")
    one, other = mapped.walks
    room_from_map, error_m = laid_on_truth([*one, *other], [*ROUND, *AGAIN])
    assert error_m < 0.02
    assert room_from_map[2, 2] > np.cos(np.radians(1))
    assert abs(room_from_map[0, 0] * room_from_map[0, 1]) < 0.03  # the walls run along the axes
    assert np.allclose(apply(room_from_map, mapped.marks[0].position), AGAIN[5][:3, 3], atol=0.05)
    assert not mapped.faults


def test_a_room_that_shares_one_wall_is_not_taken_for_the_same(first, tmp_path):
    faces = paper(2)
    faces[:, PAPER_PX : 2 * PAPER_PX] = ROOM[:, PAPER_PX : 2 * PAPER_PX]
    alike = film(tmp_path / "alike", faces, circle(20, start=-1.0, turn=5.3))
    mapped = map_walks([first, alike], tmp_path / "work")
    assert [len(walk) for walk in mapped.walks] == [len(ROUND)]
    assert mapped.faults[0].startswith(f"{alike}: t = 0.0 to t = 19.0 could not be joined")


def test_a_covered_lens_loses_only_its_own_frames(tmp_path):
    poses = circle(34, turn=9.3)
    (shots,) = map_walks([film(tmp_path / "walk", ROOM, poses, covered=(16, 17))], tmp_path / "work").walks
    assert len(shots) == 32
    assert laid_on_truth(shots, true_poses(shots, poses))[1] < 0.03


def test_a_build_resumes_where_it_was_stopped_and_notices_a_changed_source(second, tmp_path, monkeypatch):
    source, looked, looks = shutil.copytree(second, tmp_path / "walk"), [], stills._looks

    def stopped_once(shots, *others):
        looked.append(shots[0].t_ns // SECOND_NS)
        if looked == [0, 6]:
            raise KeyboardInterrupt
        return looks(shots, *others)

    monkeypatch.setattr(stills, "BLOCK", 6)
    monkeypatch.setattr(stills, "_looks", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        map_walks([source], tmp_path / "work")
    notes = [map_walks([source], tmp_path / "work").notes for _ in range(2)]
    assert looked == [0, 6, 6]
    assert notes[0] == notes[1]
    (source / "11.jpg").write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"11\.jpg"):
        map_walks([source], tmp_path / "work")


def test_a_rebuild_keeps_the_sites_frame_and_another_building_is_refused(second, site, tmp_path):
    (shots,) = map_walks([second], tmp_path / "work", site=site).walks
    assert worst_m(shots, AGAIN) < 0.05
    with pytest.raises(InputError, match="could not be placed in the site 'room'"):
        map_walks([film(tmp_path / "other", paper(3), AGAIN[:6])], tmp_path / "work", site=site)


def test_a_part_does_not_replace_a_whole_site_unless_it_is_an_update(second, site, tmp_path):
    poses = site.visual.keyframes.site_from_camera.copy()
    poses[-8:, 0, 3] += 20  # a wing that these walks do not reach
    larger = replace(site.visual, keyframes=replace(site.visual.keyframes, site_from_camera=poses))
    with pytest.raises(InputError, match=r"cover only 6\d% .* add --update"):
        map_walks([second], tmp_path / "work", site=replace(site, visual=larger))


def test_a_changed_part_is_surveyed_again_by_itself_and_edits_stay_put(handrail, first, tmp_path):
    site, faces, poses = tmp_path / "site", ROOM.copy(), circle(14, start=-0.8, turn=3.3)
    (first := shutil.copytree(first, tmp_path / "first")).joinpath("places.csv").write_text("name,t\ndoor,17\n")
    faces[:, 3 * PAPER_PX : 4 * PAPER_PX] = paper(4)[:, :PAPER_PX]  # the wall at +y
    update = ("site", "build", film(tmp_path / "wing", faces, poses), "-o", site, "--update")
    assert "--update needs the site" in handrail(*update).err
    assert handrail("site", "build", first, "-o", site).status == 0
    (site / "site.toml").write_text((site / "site.toml").read_text().replace('"door"', '"way out"'))
    before = load_site(site)
    assert "earlier frames" in handrail(*update).err
    after, kept = load_site(site), to_update(tmp_path / "site.work/mapping", before, [])
    assert after.places == before.places
    old, new = kept.walks
    assert laid_on_truth([*old, *new], true_poses(old, ROUND) + true_poses(new, poses))[1] < 0.02
    facing_y = [pose[1, 2] for pose in true_poses(old, ROUND)]
    assert max(facing_y) < 0.8
    assert min(facing_y) < -0.9
    text = (site / "site.toml").read_text()
    assert handrail(*update).status == 0
    assert (site / "site.toml").read_text() == text


def test_walks_that_have_poses_stay_as_they_are_whichever_way_is_up(posed, second, tmp_path):
    y_up = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    given = [replace(shot, world_from_camera=y_up @ shot.world_from_camera) for shot in read_sequence(posed)]
    old, new = map_walks([second], tmp_path / "work", posed=[given]).walks
    assert worst_m(old, y_up @ np.array(ROUND)) < 1e-5
    assert worst_m(new, y_up @ np.array(AGAIN)) < 0.03


def test_a_log_with_no_imu_is_followed_by_its_images(second, tmp_path):
    with LogWriter(tmp_path / "walk.mcap", LogHeader()) as log:
        for shot in read_sequence(second)[:6]:
            log.write(shot.frame())
    (shots,) = map_walks([tmp_path / "walk.mcap"], tmp_path / "work").walks
    assert laid_on_truth(shots, AGAIN[:6])[1] < 0.02


def test_one_frame_is_a_map_and_no_depth_is_refused(tmp_path):
    source = film(tmp_path / "walk", ROOM, ROUND[:1])
    assert len(map_walks([source], tmp_path / "work").walks[0]) == 1
    (source / "depth.txt").unlink()
    with pytest.raises(InputError, match="both colour and depth"):
        map_walks([source], tmp_path / "work")


@pytest.mark.parametrize(
    "text", ["", "{}", '{"format": 1, "cameras": [], "builds": [[[[[0, 3, null, null, []]]], []]]}']
)
def test_a_damaged_record_of_earlier_walks_is_refused(second, site, tmp_path, text):
    (tmp_path / "walks.json").write_text(text)
    with pytest.raises(InputError, match="is damaged"):
        map_walks([second], tmp_path, site=site, update=True)


@pytest.mark.parametrize(("scene", "goal_m", "every"), [("fr1_office", 0.03, 3), ("lounge", 0.15, 2)])
def test_real_sequences_map_without_their_poses(real_data, tmp_path, scene, goal_m, every):
    folder = real_data / "vision" / scene / "map"
    truth = {shot.t_ns: shot.world_from_camera for shot in read_sequence(folder)}
    bare = shutil.copytree(folder, tmp_path / scene, ignore=shutil.ignore_patterns("groundtruth.txt", "rgb.txt"))
    bare.chmod(0o755)
    (bare / "rgb.txt").write_text("\n".join((folder / "rgb.txt").read_text().splitlines()[1::every]))
    mapped = map_walks([bare], tmp_path / "work")
    (shots,) = mapped.walks
    assert len(shots) == mapped.frames_total
    assert laid_on_truth(shots, [truth[shot.t_ns] for shot in shots])[1] < goal_m
    assert not mapped.faults

import json
import math
from itertools import groupby, takewhile

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.people.spotter import Spotter
from firmware_bridge.errors import InputError
from workbench.people.figure import Build
from workbench.people.footage import LEVEL_CAMERA, frames_of, watch
from workbench.people.performance import perform
from workbench.people.skeleton_file import read_skeletons

T_S = np.arange(25) / 10


def person(action):
    rng = np.random.default_rng(3)
    return {"t": T_S.tolist(), "joints": perform(action, T_S, Build.drawn(rng), rng)[..., [1, 2, 0]].tolist()}


def answers(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_each_line_gets_its_action_in_order(handrail, tmp_path):
    actions = ["waving", "sitting_down", "walking", "falling"]
    text = "\r\n\r\n".join(json.dumps(person(action)) for action in actions)
    (tmp_path / "people.jsonl").write_text(text, "utf-8-sig")
    assert [one["action"] for one in answers(handrail("people", tmp_path / "people.jsonl", "--json"))] == actions


def test_lost_frames_and_unseen_joints_are_passed_over(handrail, tmp_path):
    sitter = person("sitting_down")
    sitter["joints"][3], sitter["joints"][7][11], sitter["t"][9] = [[0, 0, 0]] * 15, None, sitter["t"][8]
    sitter["joints"][5][8] = [math.nan] * 3
    (tmp_path / "people.jsonl").write_text(json.dumps(sitter) + '\n{"t": [], "joints": []}\n')
    result = handrail("people", tmp_path / "people.jsonl", "--json")
    assert answers(result)[0]["action"] == "sitting_down"
    assert answers(result)[1] == {"action": "other", "confidence": 0}
    assert "person 2" in result.err


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.jsonl", "", "is empty"),
        ("a.jsonl", "{", "line 1"),
        ("a.jsonl", '\n{"t": [0]}', "line 2"),
        ("a.jsonl", '{"t": [0], "joints": []}', "1 times for 0 frames"),
        ("a.jsonl", json.dumps({"t": [0], "joints": [[[0, 0, 0]] * 20]}), "20 joints"),
        ("a.jsonl", json.dumps({"t": [0], "joints": [[[1e300, 0, 0]] * 15]}), "too large"),
        ("a.mp4", "no film", "not a video"),
    ],
)
def test_bad_input_gets_one_line(handrail, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    result = handrail("people", tmp_path / name, "--json")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


@given(st.integers(0, 5000), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, at, damage):
    whole, path = json.dumps(person("waving")).encode(), tmp_path_factory.getbasetemp() / "damaged.jsonl"
    path.write_bytes(whole[:at] + damage + whole[at + 2 :])
    try:
        assert all(joints.shape == (len(t_s), 15, 3) for t_s, joints in read_skeletons(path))
    except InputError as error:
        assert "line" in str(error)  # noqa: PT017


def test_an_empty_room_has_nobody(handrail, tmp_path):
    film = cv2.VideoWriter(str(tmp_path / "room.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 4, (320, 240))
    for _ in range(4):
        film.write(np.full((240, 320, 3), 120, np.uint8))
    film.release()
    assert handrail("people", tmp_path / "room.avi").out == "Nobody was seen.\n"


def test_three_real_people_side_by_side_come_up_and_stop(handrail, real_data):
    frames = answers(handrail("people", real_data / "scene/actions/clips/intel_walking_and_pause.gif", "--json"))
    seen = [one for frame in frames for one in frame["people"]]
    tracks = [[one for one in seen if one["track"] == number] for number in {one["track"] for one in seen}]
    assert sorted(round(track[-1]["left_deg"] / 20) for track in tracks) == [-1, 0, 1]
    assert all(track[-1]["distance_m"] < track[0]["distance_m"] for track in tracks)
    assert {"walking", "standing"} <= {one["action"] for one in seen} <= {None, "walking", "standing", "other"}


def test_a_real_person_seen_from_behind_walks_in_stands_and_walks_out(real_data):
    frames = frames_of(real_data / "scene/actions/clips/intel_one_by_one.mp4", math.radians(70))
    seen = list(watch(takewhile(lambda frame: frame.t_ns < 21e9, frames)))
    people = [(one.t_ns, person) for one in seen for person in one.people if person.is_confirmed]
    assert len({person.number for _, person in people}) == 1
    actions = filter(None, (person.doing(t_ns) for t_ns, person in people))
    first, *between, last = (action for action, _ in groupby(actions))
    assert (first, between[-1], last) == ("walking", "standing", "walking")
    assert set(between) <= {"walking", "standing"}


def test_a_real_person_is_masked_in_a_frame_that_stands_alone(real_data):
    frame = next(frames_of(real_data / "scene/actions/clips/intel_walking_and_pause.gif", math.radians(70)))
    masks = Spotter().masks(frame, LEVEL_CAMERA)
    assert any(left < 0.47 < right and top < 0.4 and bottom > 0.9 for left, top, right, bottom in masks)
    assert all(right < 0.9 for _, _, right, _ in masks)

from dataclasses import replace

import cv2
import numpy as np
import pytest

from device.geometry import BODY_FROM_OPTICAL, rigid
from device.odometry.motion import Motion
from device.people.company import Company
from device.people.masks import masked_colour, masked_depth
from device.people.messages import PeopleSeen
from device.people.person import first_seen
from device.people.sighting import Sighting
from device.settings import Settings
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.readings import SECOND_NS, CameraFrame
from workbench.people import gestures, postures
from workbench.people.figure import Build, joints_of, placed

T_S = 0.3 * np.arange(1, 9)
OPTICS = Intrinsics(64, 48, 38.5, 38.5, 31.5, 23.5)
CAMERA = rigid(BODY_FROM_OPTICAL, (0, 0, 1.3))


def wearer(t_s, speed_m_s=0.0):
    return Motion(round(t_s * SECOND_NS), CAMERA, 0.0, speed_m_s, 0.0, 0.0)


def frame(t_s):
    return CameraFrame(round(t_s * SECOND_NS), ColourImage(OPTICS, b""), None)


def company_with(position, velocity=0j, heading_rad=np.pi, gesture=None, looks=8, size=1, raised_m=0):
    """Who has been seen for 2.4 s, and is then at `position`."""
    rng, company, person = np.random.default_rng(1), Company(), None
    company.floor_m = 0.0
    pose = postures.at_rest(T_S, rng)
    postures.stride(pose, 1.8 * T_S, np.full(len(T_S), abs(velocity)), rng)
    if gesture:
        gesture(pose, T_S, np.ones_like(T_S), rng)
    places = position + velocity * (T_S - T_S[-1])
    skeletons = placed(joints_of(pose, Build.drawn(rng)), places, np.full(len(T_S), heading_rad))
    skeletons = skeletons * (1, 1, size) + (0, 0, raised_m)
    for t_s, joints in zip(T_S[-looks:], skeletons[-looks:], strict=True):
        t_ns = company.request(frame(t_s), CAMERA)[0].frame.t_ns
        sighting = Sighting(joints, joints[[2, 0]], joints[2] - CAMERA[:3, 3], True)
        person = person.seen(t_ns, sighting, True) if person else first_seen(1, t_ns, sighting)
        company.take(PeopleSeen(t_ns, (person,), searches=1))
    return company


def test_a_wave_is_told_once():
    company = company_with(2.6 + 1.5j, heading_rad=3.6, gesture=gestures.wave)
    assert [cue.text for cue in company.news(wearer(2.5), Settings())] == [
        "Someone at 11 o'clock, 3 metres, is waving."
    ]
    assert company.news(wearer(2.6), Settings()) == []


@pytest.mark.parametrize(("posture", "is_told"), [(postures.fall, True), (postures.sit, False)])
def test_a_fall_is_told_only_if_it_ends_on_the_floor(posture, is_told):
    company = company_with(3 + 0j, gesture=lambda pose, _, share, rng: posture(pose, share, rng))
    request = company.request(frame(2.5), CAMERA)[0]
    person = replace(request.before.people[0], action="falling", action_ns=request.frame.t_ns)
    company.take(PeopleSeen(request.frame.t_ns, (person,), searches=1))
    assert bool(company.news(wearer(2.6), Settings())) == is_told


def test_a_wave_to_someone_else_is_told_only_when_asked():
    company = company_with(3 + 0j, heading_rad=0, gesture=gestures.wave)
    assert company.news(wearer(2.5), Settings()) == []
    assert company.who(wearer(2.5), Settings(bearings="sides")) == ["Someone ahead, 3 metres, is waving."]


def test_the_wearer_is_stopped_for_someone_coming_and_waits_until_they_have_passed():
    company = company_with(4 + 0j, -1.2 + 0j)
    assert [cue.text for cue in company.warnings(wearer(2.5, 1.0), True)] == ["Stop. Someone ahead."]
    assert (company.warnings(wearer(3.5, 0.5), True), company.is_waiting) == ([], True)
    assert (company.warnings(wearer(6.0), True), company.is_waiting) == ([], False)


@pytest.mark.parametrize(("position", "speed_m_s", "may_stop"), [(4 + 1.1j, 1, True), (2, 0, True), (4, 1, False)])
def test_no_stop_for_a_passer_by_nor_when_standing_or_on_stairs(position, speed_m_s, may_stop):
    assert company_with(position, -1.2 + 0j).warnings(wearer(2.5, speed_m_s), may_stop) == []


def test_a_silent_stage_is_never_taken_for_an_empty_room():
    company = Company()
    assert company.who(wearer(0.5), Settings()) == ["I cannot see people just now."]
    company.take(PeopleSeen(company.request(frame(1), CAMERA)[0].frame.t_ns, searches=1))
    assert company.who(wearer(1.5), Settings()) == ["I see nobody in front of you."]
    assert company.who(wearer(5), Settings()) == ["I cannot see people just now."]


def test_one_request_at_a_time_and_another_if_it_is_lost():
    company = Company()
    assert [len(company.request(frame(t_s), CAMERA)) for t_s in (1, 1.3, 3.1)] == [1, 0, 1]


def test_masks_cover_a_person_and_leave_the_rest():
    masks = company_with(3 + 1j).masks(frame(2.5), CAMERA)
    depth = masked_depth(DepthImage(OPTICS, np.full((48, 64), 3000, np.uint16)), masks).millimetres
    assert not depth[20:38, 16:22].any()
    assert depth[:, 32:].all()
    ramp = ColourImage(OPTICS, cv2.imencode(".png", np.arange(48 * 64, dtype=np.uint8).reshape(48, 64))[1].tobytes())
    colour = masked_colour(ramp, masks).decode()
    assert np.ptp(colour[depth == 0]) == 0
    assert (colour == ramp.decode())[depth > 0].all()


@pytest.mark.parametrize(
    ("position", "velocity", "is_passing"),
    [(4, -1.2, True), (0.3 + 0.8j, 1, True), (4 + 1.5j, -1.2, False), (1, 0, False)],
)
def test_who_is_let_by_before_setting_off(position, velocity, is_passing):
    assert company_with(position + 0j, velocity + 0j).is_anyone_passing(wearer(2.5)) == is_passing


@pytest.mark.parametrize(("velocity", "looks", "count"), [(0, 2, 0), (0, 3, 1), (-1.2, 1, 0), (-1.2, 2, 1)])
def test_what_keeps_still_takes_a_third_look_to_be_believed(velocity, looks, count):
    assert len(company_with(3 + 0j, velocity + 0j, looks=looks).around(wearer(2.5).t_ns)) == count


@pytest.mark.parametrize(("size", "raised_m", "count"), [(0.5, 0.7, 0), (0.5, 0, 1), (1, 0.7, 1)])
def test_a_small_figure_above_the_floor_is_nobody_unlike_a_child_or_someone_on_steps(size, raised_m, count):
    assert len(company_with(3 + 0j, size=size, raised_m=raised_m).around(wearer(2.5).t_ns)) == count

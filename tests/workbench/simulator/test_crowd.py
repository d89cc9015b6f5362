import math

import numpy as np
import pytest

from device.cues.table import make_cue
from device.geometry import BODY_FROM_OPTICAL, rigid
from device.people.messages import PeopleRequest, PeopleSeen
from device.people.spotter import Spotter
from firmware_bridge.readings import SECOND_NS, CameraFrame
from workbench.simulator.building import make_building
from workbench.simulator.camera import Camera
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.people.bystander import Bystander
from workbench.simulator.people.crowd import Crowd
from workbench.simulator.people.passer import Passer
from workbench.simulator.people.witness import Spell, action_scores
from workbench.simulator.renderer import Renderer
from workbench.simulator.scoring import is_false_alert
from workbench.simulator.walker import Traits, Walker

STEP_S = 0.05


@pytest.fixture(scope="module")
def world():
    building = make_building(1)
    hall = next(one.rect for one in building.layout.corridors if one.along_x)
    return building, GroundTruth(building), complex(hall.x0 + 3, hall.centre[1])


def crowd_of(world, count):
    building, truth, start = world
    rng = np.random.default_rng(0)
    walker = Walker(Traits.drawn(rng), truth, start, 0, rng)
    return Crowd(building, [truth], walker, count, rng), walker


@pytest.fixture(scope="module")
def strolls(world):
    """The crowd, and where its passers are every 0.4 s."""
    crowd, rows = crowd_of(world, 24)[0], []
    for step in range(400):
        crowd.advance(STEP_S)
        if step % 8 == 0:
            rows.append([one.position for one in crowd.people if isinstance(one, Passer)])
    return crowd, np.array(rows)


def test_passers_get_about_and_keep_out_of_walls_and_each_other(strolls):
    crowd, places = strolls
    assert np.median(np.abs(np.diff(places, axis=0)).sum(axis=0)) > 15
    assert min(crowd.plan.room_at(place) for place in places.ravel()) > 0.15
    assert np.sort(np.abs(places[:, :, None] - places[:, None]))[..., 1].min() > 0.3


def test_passers_move_like_real_pedestrians(strolls, real_data):
    def pace_and_change(tracks):
        steps = [np.diff(track) / 0.4 for track in tracks if len(track) > 5]
        now, later = np.concatenate([one[:-3] for one in steps]), np.concatenate([one[3:] for one in steps])
        return np.median(np.abs(now)[np.abs(now) > 0.5]), np.median(np.abs(later - now)[np.abs(now) > 0.5])

    rows = np.loadtxt(real_data / "scene/pedestrians/zara01.csv.gz", delimiter=",", skiprows=1)
    real = pace_and_change(rows[rows[:, 1] == number, 2:] @ (1, 1j) for number in np.unique(rows[:, 1]))
    assert pace_and_change(strolls[1].T) == pytest.approx(real, abs=0.25)


def test_walking_into_someone_counts_once(world):
    crowd, walker = crowd_of(world, 1)
    crowd.people[:] = [Bystander(walker.position + 1, 1j, False, np.random.default_rng(0))]
    walker.walk(slowly=False)
    for _ in range(60):
        walker.advance(STEP_S)
        crowd.advance(STEP_S)
    assert (crowd.walked_into, crowd.bumped_by) == (1, 0)


def test_the_pose_networks_find_drawn_people_at_their_distance_by_depth(world):
    crowd, walker = crowd_of(world, 1)
    rng, renderer, offsets = np.random.default_rng(0), Renderer(world[0], []), (1.8 - 0.5j, 3.5 + 0.7j, 5.6 - 0.2j)
    crowd.people[:] = [Bystander(walker.position + offset, -1, False, rng) for offset in offsets]
    renderer.people, camera, spotter, seen = crowd.solids, Camera(renderer, rng), Spotter(), PeopleSeen()
    pose = rigid(BODY_FROM_OPTICAL, (walker.position.real, walker.position.imag, 1.35))
    for step in range(1, 11):
        frame = CameraFrame(3 * step * SECOND_NS // 10, camera.colour(pose, pose, 0.01), camera.depth(pose))
        seen = spotter.spot(request := PeopleRequest(frame, pose, seen))
    found = sorted(seen.people, key=lambda one: one.course.position[0])
    assert [complex(*one.course.position) - walker.position for one in found] == pytest.approx(offsets, abs=0.25)
    assert all(one.sightings[-1].by_depth for one in found)
    again = Spotter().spot(request)
    assert all(math.dist(a.course.state, b.course.state) == 0 for a, b in zip(again.people, seen.people, strict=True))


def test_an_action_is_scored_by_the_answers_in_its_second_half():
    late = [(SECOND_NS, "standing"), (3 * SECOND_NS, "waving")]
    spells = [Spell(action, 0, 4 * SECOND_NS, late) for action in ("waving", "pointing")]
    scores = action_scores([*spells, Spell("waving", 0, 4 * SECOND_NS, late[:1])])
    assert scores == pytest.approx({"action_completeness": 2 / 3, "action_accuracy": 1 / 2})


def test_a_cue_about_a_person_is_false_unless_someone_bears_it_out(world):
    crowd, walker = crowd_of(world, 1)
    crowd.people[:] = [person := Bystander(walker.position + 3, -1, False, np.random.default_rng(0))]
    cues = [
        make_cue("person_stop", 0, motor="centre", where="ahead"),
        make_cue("person_doing", 0, words="Someone ahead, 3 metres, is waving."),
        make_cue("person_in_way", 0),
    ]
    assert all(is_false_alert(cue, walker, world[1]) for cue in cues)
    assert [*map(crowd.explains, cues)] == [False, False, True]
    person.action, person.velocity = "waving", -1 + 0j
    crowd.advance(STEP_S)
    assert all(map(crowd.explains, cues))
    person.position = walker.position - 3
    assert not any(map(crowd.explains, cues))

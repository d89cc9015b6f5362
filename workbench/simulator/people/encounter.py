"""A guided walker meets one passer-by in a corridor. Only the people stage watches, and the true pose is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from device.cues.table import as_spoken
from device.fusion.belief import Belief
from device.geometry import BODY_FROM_OPTICAL, Transform, about_z, rigid
from device.guide.guide import Guide
from device.guide.passing import Passing
from device.guide.route import towards
from device.guide.wearer import CAMERA_AHEAD_M
from device.odometry.motion import Motion
from device.people.company import Company
from device.people.messages import PeopleSeen
from device.people.spotter import Spotter
from device.runner import PEOPLE_DELAY_NS
from device.settings import Settings
from device.site.model import Floor, Place, Site, Voxels
from firmware_bridge.readings import SECOND_NS, CameraFrame
from workbench.simulator.body import rotations
from workbench.simulator.building import Building
from workbench.simulator.camera import Camera
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.listener import Listener
from workbench.simulator.people.crowd import Crowd
from workbench.simulator.people.passer import Passer
from workbench.simulator.renderer import Renderer
from workbench.simulator.walker import Traits, Walker

STEP_NS, COLOUR_NS, LONGEST_NS = SECOND_NS // 20, 3 * SECOND_NS // 10, 40 * SECOND_NS
STEP_S = STEP_NS / SECOND_NS
APART_M, CAMERA_HEIGHT_M = 9.0, 1.35
UNDER_WAY_M, PASSED_M = 1.0, 0.5
CARRIER_FROM_CAMERA = rotations(np.array([[0, 0.26, 0]]))[0] @ BODY_FROM_OPTICAL

Eyes = Callable[[Company, Crowd, int, Transform], PeopleSeen]


@dataclass(slots=True)
class Touches:
    walked_into: int = 0
    bumped_by: int = 0
    walls: int = 0  # and furniture


def pose_networks(building: Building) -> Eyes:
    renderer, spotter = Renderer(building, []), Spotter()
    camera = Camera(renderer, np.random.default_rng(0))

    def look(company: Company, crowd: Crowd, now_ns: int, pose: Transform) -> PeopleSeen:
        renderer.people = crowd.solids
        frame = CameraFrame(now_ns, camera.colour(pose, pose, 0.01), camera.depth(pose))
        return spotter.spot(company.request(frame, pose)[0])

    return look


def touches(building: Building, count: int, eyes: Eyes | None) -> Touches:
    """In `count` meetings. With no `eyes`, nothing sees the passer-by."""
    truth, total = GroundTruth(building), Touches()
    hall = next(one.rect for one in building.layout.corridors if one.along_x)
    end = Place("end", "ground", hall.x1 - 1, hall.centre[1])
    no_voxels = Voxels(truth.grid.cell_m, np.empty((0, 3), np.int32))
    site = Site("", (Floor("ground", 0, truth.grid),), (end,), no_voxels, None, np.eye(4), 0, 0)
    for number in range(count):
        rng = np.random.default_rng(number)
        start = complex(rng.uniform(hall.x0 + 4, hall.x1 - APART_M - UNDER_WAY_M - 2), hall.centre[1])
        walker = Walker(Traits.drawn(rng), truth, start, 0, rng)
        crowd = Crowd(building, [truth], walker, 1, rng)
        crowd.plan.goals = np.array([start - 3])
        crowd.people[:] = [Passer(crowd.plan, start + UNDER_WAY_M + APART_M, rng.spawn(1)[0])]
        guide, listener = Guide(site, Settings()), Listener(walker, rng)
        guide.lead_to(0, end)
        _meet(walker, listener, guide, crowd, eyes)
        total.walked_into += crowd.walked_into
        total.bumped_by += crowd.bumped_by
        total.walls += len(walker.bumps)
    return total


def _meet(walker: Walker, listener: Listener, guide: Guide, crowd: Crowd, eyes: Eyes | None) -> None:
    company, seen = Company(), None
    passing = Passing(guide, company)
    for now_ns in range(STEP_NS, LONGEST_NS, STEP_NS):
        walker.advance(STEP_S)
        at, heading_rad = walker.position, walker.heading_rad
        eye = (at.real, at.imag) + CAMERA_AHEAD_M * towards(heading_rad)
        pose = rigid(about_z(heading_rad) @ CARRIER_FROM_CAMERA, (*eye, CAMERA_HEIGHT_M))
        if walker.distance_m > UNDER_WAY_M:
            crowd.advance(STEP_S)
            if eyes and now_ns % COLOUR_NS == 0:
                seen = eyes(company, crowd, now_ns, pose)
        if crowd.people[0].position.real < at.real - PASSED_M:
            break
        if seen and now_ns == seen.t_ns + PEOPLE_DELAY_NS:
            company.take(seen)
        motion = Motion(now_ns, pose, heading_rad, walker.speed_m_s, 0, 0)
        guide.locate(motion, Belief(np.eye(4), 0.05, 0.01, True))
        cues = company.warnings(motion, may_stop=True) or passing.update(motion)
        for cue in cues:
            guide.overhear(cue)
        for cue in cues + guide.update(motion, may_lead=not company.is_waiting):
            listener.offer(as_spoken(cue, "normal"))
        listener.advance(now_ns)

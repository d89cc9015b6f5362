"""A walker meets one passer-by in a corridor. Only the people stage watches, and it is given the camera's true pose."""

import numpy as np

from device.geometry import BODY_FROM_OPTICAL, about_z, rigid
from device.odometry.motion import Motion
from device.people.company import Company
from device.people.spotter import Spotter
from device.runner import PEOPLE_DELAY_NS
from firmware_bridge.readings import SECOND_NS, CameraFrame
from workbench.simulator.body import rotations
from workbench.simulator.building import Building
from workbench.simulator.camera import Camera
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.people.crowd import Crowd
from workbench.simulator.people.passer import Passer
from workbench.simulator.renderer import Renderer
from workbench.simulator.walker import Traits, Walker

STEP_NS, COLOUR_NS, LONGEST_NS = SECOND_NS // 20, 3 * SECOND_NS // 10, 10 * SECOND_NS
APART_M, CAMERA_HEIGHT_M = 9.0, 1.35
CARRIER_FROM_CAMERA = rotations(np.array([[0, 0.26, 0]]))[0] @ BODY_FROM_OPTICAL


def touches(building: Building, count: int, is_warned: bool) -> tuple[int, int]:
    """In `count` meetings, how often the walker walks into the other, and how often they are bumped by them."""
    truth, renderer, spotter = GroundTruth(building), Renderer(building, []), Spotter()
    hall = next(one.rect for one in building.layout.corridors if one.along_x)
    camera, walked_into, bumped_by = Camera(renderer, np.random.default_rng(0)), 0, 0
    for number in range(count):
        rng = np.random.default_rng(number)
        start = complex(rng.uniform(hall.x0 + 4, hall.x1 - APART_M - 1), hall.centre[1])
        walker = Walker(Traits.drawn(rng), truth, start, 0, rng)
        crowd = Crowd(building, [truth], walker, 1, rng)
        crowd.plan.goals, renderer.people = np.array([start - 3]), crowd.solids
        crowd.people[:] = [Passer(crowd.plan, start + APART_M, rng.spawn(1)[0])]
        _meet(walker, crowd, camera if is_warned else None, spotter)
        walked_into, bumped_by = walked_into + crowd.walked_into, bumped_by + crowd.bumped_by
    return walked_into, bumped_by


def _meet(walker: Walker, crowd: Crowd, camera: Camera | None, spotter: Spotter) -> None:
    company, seen, stops_ns = Company(), None, LONGEST_NS
    walker.walk(slowly=False)
    for now_ns in range(0, LONGEST_NS, STEP_NS):
        walker.advance(STEP_NS / SECOND_NS)
        crowd.advance(STEP_NS / SECOND_NS)
        at = walker.position
        if crowd.people[0].position.real < at.real - 0.5:
            return
        pose = rigid(about_z(walker.heading_rad) @ CARRIER_FROM_CAMERA, (at.real, at.imag, CAMERA_HEIGHT_M))
        if camera and now_ns % COLOUR_NS == 0 and stops_ns == LONGEST_NS:
            frame = CameraFrame(now_ns, camera.colour(pose, pose, 0.01), camera.depth(pose))
            seen = spotter.spot(company.request(frame, pose)[0])
        if seen and now_ns == seen.t_ns + PEOPLE_DELAY_NS:
            company.take(seen)
        if company.warnings(Motion(now_ns, pose, walker.heading_rad, walker.speed_m_s, 0, 0), may_stop=True):
            stops_ns = min(stops_ns, now_ns + round(walker.traits.reaction_s * SECOND_NS))
        if now_ns >= stops_ns:
            walker.stop()

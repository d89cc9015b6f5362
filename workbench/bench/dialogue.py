"""Descriptions against the simulator's layout, what a question costs the hazard path, and reading signs."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.sequence import read_sequence
from device.cues.words import words
from device.describe.mapped import landmarks
from device.describe.thing import offset_of
from device.fusion.belief import Belief
from device.geometry import BODY_FROM_OPTICAL, rigid
from device.guide.whereabouts import Whereabouts
from device.odometry.motion import Motion
from device.signs.reader import SignReader
from device.site.model import CAMERA_HEIGHT_M, Floor, Place, Site
from firmware_bridge.camera import ColourImage, Intrinsics
from firmware_bridge.readings import CameraFrame
from workbench.bench.measurement import Measurement
from workbench.simulator.building import make_building
from workbench.simulator.ground_truth import GroundTruth

BUILDINGS, SPOTS = (11, 12, 13), 60
RIGHT_M, NEAR_M = 0.5, 5.0
OPTICS = Intrinsics(640, 480, 460.0, 460.0, 319.5, 239.5)  # 70 degrees across
LETTER_M, DISTANCES_M, SIGNS = 0.04, (1.0, 1.5, 2.0, 3.0), 24
NAMES = ("Kitchen", "Room 214", "Room 216", "First Aid Room", "Lab 10", "Library", "Ward B", "Post Room")
STRANGERS = ("Room 215", "Lab 11", "Ward 8", "Fire Door")


def measure(data: Path) -> Iterator[Measurement]:
    yield from doors()
    yield from signs(data)


def doors() -> Iterator[Measurement]:
    costs_ms, errors_m, missed = list[float](), list[float](), list[bool]()
    for seed in BUILDINGS:
        truth, rng = GroundTruth(building := make_building(seed)), np.random.default_rng(seed)
        places = tuple(Place(room.name, "ground", *room.spot) for room in building.open_rooms)
        site = Site("", (Floor("ground", 0, truth.grid),), places, None, None, np.eye(4), 0, 0)  # type: ignore[arg-type]
        here, rooms = Whereabouts(site), {words("thing_door", place=one.name): one for one in building.open_rooms}
        open_floor = truth.reachable(building.open_rooms[0].spot, 0.3) & (truth.clearance_m > 0.4)
        for x_m, y_m in rng.choice(truth.grid.centre(np.argwhere(open_floor)), SPOTS):
            pose = rigid(np.eye(3), (x_m, y_m, CAMERA_HEIGHT_M))
            here.update(Motion(0, pose, rng.uniform(-math.pi, math.pi), 0, 0, 0), Belief(np.eye(4), 0, 0, True))
            assert here.wearer
            began_s, things = time.process_time(), landmarks(here, places)
            costs_ms.append(1000 * (time.process_time() - began_s))
            true = {name: offset_of(np.array([one.door_x, one.door_y]), here.wearer) for name, one in rooms.items()}
            told = [thing for thing in things if thing.kind == "door"]
            errors_m += [min(abs(thing.offset - door) for door in true.values()) for thing in told]
            errors_m += [abs(thing.offset - true[thing.name]) for thing in told if thing.name in true]
            name = min(true, key=lambda name: abs(true[name]))
            if abs(true[name]) < NEAR_M and _is_beside(rooms[name].door_y, rooms[name].door_x, (x_m, y_m), truth):
                missed.append(
                    not any(abs(one.offset - true[name]) < 1 or one.name == rooms[name].name for one in things)
                )
    source = f"{len(costs_ms)} spots; simulated floors"
    yield Measurement("describe: the site's part, median", source, "ms", float(np.median(costs_ms[1:])))
    yield Measurement("describe: the site's part, worst", source, "ms", max(costs_ms[1:]))
    yield Measurement(
        f"describe: doors told over {RIGHT_M} m out", source, "%", 100 * np.mean(np.array(errors_m) > RIGHT_M)
    )
    yield Measurement("describe: nearest door and its room untold", f"{len(missed)} spots", "%", 100 * np.mean(missed))


def _is_beside(door_y: float, door_x: float, spot: tuple[float, float], truth: GroundTruth) -> bool:
    """Whether the door is on the wearer's side of the walls."""
    return truth.shortest_walk_m(spot, (door_x, door_y)) < math.dist(spot, (door_x, door_y)) + 1


def signs(data: Path) -> Iterator[Measurement]:
    shots = read_sequence(data / "vision/lounge/query")
    scenes = [
        cv2.resize(colour.decode(), (640, 480)) for shot in shots[:: len(shots) // SIGNS] if (colour := shot.colour())
    ]
    reader, rng, pose = (
        SignReader(Place(name, "", 0, 0) for name in NAMES),
        np.random.default_rng(0),
        rigid(BODY_FROM_OPTICAL),
    )
    wrong, costs_ms = 0, []
    for distance_m in DISTANCES_M:
        unread = 0
        for scene, text in zip(scenes, (NAMES + STRANGERS) * 2, strict=False):
            began_s = time.process_time()
            read = reader.read(CameraFrame(0, with_sign(scene, text, distance_m, rng), None), pose)
            costs_ms.append(1000 * (time.process_time() - began_s))
            unread += not any(sign.text.casefold() == text.casefold() for sign in read)
            wrong += any(sign.is_place and sign.text != text for sign in read)
        yield Measurement(
            f"signs: not read exactly at {distance_m:g} m", f"{SIGNS} drawn on real frames", "signs", unread
        )
    yield Measurement("signs: taken for another place", f"{len(costs_ms)} drawn on real frames", "signs", wrong)
    yield Measurement("signs: reading a frame, once loaded", "640 x 480", "ms", float(np.median(costs_ms)))


def with_sign(scene: NDArray, text: str, distance_m: float, rng: np.random.Generator) -> ColourImage:
    """A plate at up to 30 degrees to the view, with a camera's blur, noise and compression."""
    text = text.upper() if rng.random() < 0.5 else text
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 3, 6)
    paper, ink = rng.permutation([30, 220]).tolist()
    plate: NDArray = np.full((2 * height, width + height, 3), paper, np.uint8)
    cv2.putText(plate, text, (height // 2, 3 * height // 2), cv2.FONT_HERSHEY_SIMPLEX, 3, (ink,) * 3, 6)
    scale = OPTICS.fy * LETTER_M / distance_m / height
    plate = cv2.resize(plate, None, fx=scale * math.cos(rng.uniform(0, 0.52)), fy=scale, interpolation=cv2.INTER_AREA)
    top, left = rng.integers(0, np.subtract(scene.shape[:2], plate.shape[:2]))
    scene = scene.copy()
    scene[top : top + plate.shape[0], left : left + plate.shape[1]] = plate
    seen = (cv2.GaussianBlur(scene, (0, 0), 0.7) + rng.normal(0, 3, scene.shape)).clip(0, 255).astype(np.uint8)
    return ColourImage(OPTICS, cv2.imencode(".jpg", seen, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes())

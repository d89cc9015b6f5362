"""Rooms by images alone, on two real corridors and on a tour of a simulated building."""

import math
import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from calibration import tum
from calibration.rooms.learn import Pixels, learn_rooms
from calibration.sequence import read_sequence
from device.geometry import BODY_FROM_OPTICAL, rigid
from device.guide.search import cheapest_path
from firmware_bridge.readings import SECOND_NS
from workbench.bench.measurement import Measurement
from workbench.rooms.report import name_rooms
from workbench.rooms.scores import room_scores
from workbench.simulator.building import Building, make_building
from workbench.simulator.camera import Camera
from workbench.simulator.changes import some_days_later
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.renderer import Renderer
from workbench.simulator.survey import write_survey

# Model-labelled: the first map frame of each stretch after the first, where the walk turns or the corridor changes.
STRETCHES = {"hallway_loop": (7, 20, 26), "fisheye_corridor": (32, 59, 75)}
BUILDING, FOLDS = 3, 4
CELLS_A_FRAME, TURNS_RAD = 11, np.arange(7) * 0.45  # two frames a second

Film = list[tuple[str, Pixels]]


def measure(data: Path) -> Iterator[Measurement]:
    for scene in STRETCHES:
        yield from _scored(*_real(data / "vision" / scene), f"{scene}, real")
    yield from _scored(*_simulated(make_building(BUILDING)), f"building {BUILDING}, simulated")


def _scored(survey: Film, walk: Film, source: str) -> Iterator[Measurement]:
    """Each quarter of the rooms is left out of the site in turn, to stand for places that were never filmed."""
    rooms, live, hindsight = sorted({name for name, _ in survey if name}), [], []
    for fold in range(FOLDS):
        known = set(rooms) - set(rooms[fold::FOLDS])
        named = name_rooms(learn_rooms(frame for frame in survey if frame[0] in known), (image for _, image in walk))
        truth = [name if name in known else "" for name, _ in walk]
        live.append((truth, named.live))
        hindsight.append((truth, named.hindsight))
    for job, walks in (("live", live), ("with hindsight", hindsight)):
        for score, value in zip(("frame", "segment"), room_scores(walks), strict=True):
            yield Measurement(f"room by images, {job}: {score}s", source, "F1, higher is better", value)
    wrong = [said not in ("", true) for truth, answers in live for true, said in zip(truth, answers, strict=True)]
    yield Measurement("room by images, live: wrong name", source, "% of frames", 100 * float(np.mean(wrong)))


def _real(scene: Path) -> tuple[Film, Film]:
    """A query frame is in the stretch of the middle one of the map frames that show its place."""
    survey, walk = (
        {
            t_ns: np.asarray(cv2.imread(str(part / name)), np.uint8)
            for _, t_ns, name in tum.stamped_rows(part / "rgb.txt")
        }
        for part in (scene / "map", scene / "query")
    )
    places = {t_ns: text.split() for _, t_ns, text in tum.stamped_rows(scene / "query/matches.txt")}

    def stretch(number: int) -> str:
        return f"stretch {bisect_right(STRETCHES[scene.name], number) + 1}"

    return (
        [(stretch(t_ns // SECOND_NS), image) for t_ns, image in survey.items()],
        [(stretch(int(places[t_ns][len(places[t_ns]) // 2])), image) for t_ns, image in walk.items()],
    )


def _simulated(building: Building) -> tuple[Film, Film]:
    """The survey's colour frames, and a tour some days later through another camera."""
    with tempfile.TemporaryDirectory() as folder:
        write_survey(building, [], Path(folder))
        shots = [(shot.world_from_camera, shot.colour()) for shot in read_sequence(Path(folder))]
    survey = [(_room(building, *pose[:2, 3]), colour.decode()) for pose, colour in shots if colour and pose is not None]
    random = np.random.default_rng(building.seed)
    later, walk = some_days_later(building, random), []
    camera = Camera(Renderer(later, []), random)
    for x, y, heading_rad in _tour(later):
        angles_rad = random.normal([heading_rad, math.radians(14), 0], np.radians([3, 4, 1.5]))
        pose = rigid(Rotation.from_euler("ZYX", angles_rad).as_matrix() @ BODY_FROM_OPTICAL, (x, y, 1.35))
        walk.append((_room(building, x, y), camera.colour(pose, pose, 0.01).decode()))
    return survey, walk


def _tour(building: Building) -> Iterator[tuple[float, float, float]]:
    """Into every open room, and about turn in each."""
    truth = GroundTruth(building)
    cost = np.where(truth.clearance_m > 0.3, 1 + 2 / truth.clearance_m.clip(0.1), np.inf).astype(np.float32)
    for start, goal in pairwise(room.spot for room in building.open_rooms):
        path = truth.grid.centre(cheapest_path(cost, truth.grid.index(start), truth.grid.index(goal)))
        points = gaussian_filter1d(path, 4, axis=0, mode="nearest")[::CELLS_A_FRAME]
        headings_rad = np.arctan2(*np.diff(points, axis=0).T[::-1])
        yield from ((x, y, heading_rad) for (x, y), heading_rad in zip(points, headings_rad, strict=False))
        yield from ((*goal, headings_rad[-1] + turn_rad) for turn_rad in TURNS_RAD)


def _room(building: Building, x: float, y: float) -> str:
    rooms = building.open_rooms
    return next((one.name for one in rooms if one.rect.x0 <= x < one.rect.x1 and one.rect.y0 <= y < one.rect.y1), "")

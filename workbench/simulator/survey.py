"""A technician's survey of a simulated building, written as the posed sequence that `site build` reads."""

import csv
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from calibration.sequence import CAMERA_FIELDS
from calibration.tum import seconds_text, write_trajectory
from device.geometry import BODY_FROM_OPTICAL, Transform, rigid, wrap_angle
from device.site.model import Floor, Landing
from firmware_bridge.readings import SECOND_NS
from workbench.simulator.building import Building
from workbench.simulator.camera import Camera
from workbench.simulator.core import RISERS, STOREY_M, WAIT_M, Core, Point, Stairs
from workbench.simulator.layout import Corridor, Room
from workbench.simulator.map_truth import MapTruth
from workbench.simulator.renderer import Renderer
from workbench.simulator.textures import Picture

STEP_M, HELD_M = 0.6, 1.45
GLANCES_RAD = np.radians([0, 40, 0, -40])
POSE_ERROR_M, POSE_ERROR_RAD = 0.01, math.radians(0.15)
PAN_RAD_S = 0.5

Stand = tuple[float, float, float]  # x, y and the way that the camera faces


def write_survey(building: Building, photographs: list[Picture], folder: Path) -> None:
    rng = np.random.default_rng([building.seed, 1])
    camera = Camera(Renderer(building, photographs), rng)
    poses, places = list[Transform](), list[tuple[str, float, float, float]]()
    for index, storey in enumerate(building.storeys):
        stands = [stand for hall in storey.layout.corridors for stand in _corridor(hall)]
        stands += [stand for room in storey.open_rooms for stand in _room(room)]
        stands += _landings(storey.core) if storey.core else []
        poses += [held(stand, index * STOREY_M, rng) for stand in stands]
        if storey.core and storey is not building.storeys[-1]:
            poses += [held(stand, index * STOREY_M + z, rng) for stand, z in _flights(storey.core.stairs)]
        places += [(room.name, *room.spot, index * STOREY_M) for room in storey.open_rooms]
    write_sequence(folder, camera, poses, rng)
    with (folder / "places.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("name", "x", "y", "z"), *places])


def landings(building: Building, floors: Sequence[Floor], truth: MapTruth | None = None) -> tuple[Landing, ...]:
    """What the technician adds by hand, where the site's own plan shows the stairs and the lift."""
    if not (core := building.core):
        return ()

    def shown(point: Point, floor: Floor) -> Point:
        spot = np.array([*point, floor.height_m + HELD_M])
        x_m, y_m, _ = (spot + (truth.offset_m(spot) if truth else 0)).round(3).tolist()
        return x_m, y_m

    (x, y), down, marked = core.stairs.first_step_up, core.stairs.first_step_down, []
    for floor in floors:
        ends = shown((x, y + WAIT_M), floor), shown((x, y), floor)
        marked.append(Landing("the stairs", "stairs", floor.name, *ends, 2 * RISERS, down_m=shown(down, floor)))
    if lift := core.lift:
        for floor in floors:
            ends = shown(lift.inside(-WAIT_M), floor), shown(lift.door, floor)
            marked.append(Landing("the lift", "lift", floor.name, *ends))
    return tuple(marked)


def write_sequence(folder: Path, camera: Camera, poses: list[Transform], rng: np.random.Generator) -> None:
    """Film from each pose, and record the poses as a good mapping rig would: a little wrong."""
    stamps = [index * SECOND_NS // 2 for index in range(len(poses))]
    for kind, suffix in (("rgb", "jpg"), ("depth", "png")):
        (folder / kind).mkdir(parents=True)
        (folder / f"{kind}.txt").write_text("".join(f"{seconds_text(t)} {kind}/{t}.{suffix}\n" for t in stamps))
    for t_ns, pose in zip(tqdm(stamps, "Surveying", unit="frame", mininterval=1), poses, strict=True):
        earlier = pose @ rigid(Rotation.from_rotvec(rng.normal(0, PAN_RAD_S * 0.01, 3)).as_matrix())
        (folder / f"rgb/{t_ns}.jpg").write_bytes(camera.colour(pose, earlier, 0.01).encoded)
        cv2.imwrite(str(folder / f"depth/{t_ns}.png"), camera.depth(pose).millimetres)
    errors = [
        rigid(Rotation.from_rotvec(rng.normal(0, POSE_ERROR_RAD, 3)).as_matrix(), rng.normal(0, POSE_ERROR_M, 3))
        for _ in poses
    ]
    write_trajectory(folder / "groundtruth.txt", zip(stamps, np.array(poses) @ errors, strict=True))
    colour, depth = camera.colour_intrinsics, camera.depth_intrinsics
    values = (
        colour.fx,
        colour.fy,
        colour.cx,
        colour.cy,
        *colour.distortion,
        1000,
        colour.width,
        colour.height,
        depth.width,
        depth.height,
    )
    (folder / "camera.txt").write_text(f"# {CAMERA_FIELDS}\n{' '.join(map(str, values))}\n")


def held(stand: Stand, ground_m: float, rng: np.random.Generator) -> Transform:
    angles = rng.normal([stand[2], math.radians(14), 0], np.radians([3, 4, 1.5]))
    position = rng.normal([stand[0], stand[1], ground_m + HELD_M], 0.03)
    return rigid(Rotation.from_euler("ZYX", angles).as_matrix() @ BODY_FROM_OPTICAL, position)


def _corridor(hall: Corridor) -> Iterator[Stand]:
    """Down the middle and back, glancing to each side."""
    (x, y), inside = hall.rect.centre, hall.rect.grown(-1.0)
    ends = [(inside.x0, y), (inside.x1, y)] if hall.along_x else [(x, hall.rect.y0 - 1.0), (x, hall.rect.y1 + 1.0)]
    for index, (x, y, heading) in enumerate(_walk([*ends, ends[0]])):
        yield x, y, heading + GLANCES_RAD[index % len(GLANCES_RAD)]


def _room(room: Room) -> Iterator[Stand]:
    """In from the middle of the corridor, once round on the spot, and out again."""
    outside = (room.door_x, room.door_y - room.inward)
    yield from _walk([outside, room.threshold, room.spot])
    yield from ((*room.spot, heading) for heading in np.arange(0, math.tau, math.tau / 12))
    yield from _walk([room.spot, room.threshold, outside])


def _landings(core: Core) -> Iterator[Stand]:
    """Up to the stairs and the lift, and once round where a wearer steps off each."""
    for x, y in core.approaches:
        yield from ((x, y, heading) for heading in np.arange(0, math.tau, math.tau / 10))
    for x, y in core.approaches[:2]:
        yield from _walk([(x, y + 2.4), (x, y)])


def _flights(stairs: Stairs) -> Iterator[tuple[Stand, float]]:
    """Up to the next floor and down again, with the height of each stand."""
    line = np.array(stairs.way_up())
    for start, end in (*pairwise(line), *pairwise(line[::-1])):
        heading, count = math.atan2(*(end - start)[1::-1]), math.ceil(math.dist(start, end) / STEP_M)
        yield from (((x, y, heading), z) for x, y, z in np.linspace(start, end, count, endpoint=False))


def _walk(points: list[tuple[float, float]]) -> Iterator[Stand]:
    heading = None
    for start, end in pairwise(points):
        before, heading = heading, math.atan2(end[1] - start[1], end[0] - start[0])
        if before is not None:
            turn = wrap_angle(heading - before)
            yield from ((*start, before + turn * share) for share in np.linspace(0, 1, int(abs(turn) / 0.6) + 1)[1:-1])
        yield from (
            (x, y, heading)
            for x, y in np.linspace(start, end, math.ceil(math.dist(start, end) / STEP_M), endpoint=False)
        )

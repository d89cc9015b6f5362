"""The hazards, harmless scenes, depth faults and cameras that detection is tried on, and the judge of one approach."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from device.hazards.detector import HazardDetector
from device.hazards.hazard import Hazard, HazardKind
from device.hazards.travel import Travel
from device.settings import Settings
from workbench.hazards.scenes import FAR, Box, Fault, Rig, Sight, approach, walk

WARN_BY_M, TOLERANCE_M, HELD_SHARE = 2.5, 0.3, 0.9
ALL, BEFORE, BEYOND = (-FAR, FAR), (-FAR, 0.0), (0.0, FAR)
FLOOR, LANDING = Box(ALL, ALL, (-5, 0)), Box(BEFORE, ALL, (-5, 0))
WALLS = [Box(ALL, (1.2, 1.4), (-5, 4)), Box(ALL, (-1.2, -1.0), (-5, 4))]
CORRIDOR = [FLOOR, *WALLS, Box(ALL, ALL, (2.6, 2.8))]


@dataclass(frozen=True, slots=True)
class Case:
    boxes: list[Box]
    kind: HazardKind | None = None  # of what begins at x = 0; None where nothing may be reported
    fault: Fault | None = None
    yaw_deg: float = 0.0  # of the camera, from the direction of travel
    stop_m: float = 0.5


def steps(rise_m: float, count: int = 10, going_m: float = 0.28) -> list[Box]:
    """A flight from x = 0, with a landing at its far end."""
    ends = [going_m * (step + 1) for step in range(count - 1)] + [FAR]
    return [Box((going_m * step, end), ALL, (-5, rise_m * (step + 1))) for step, end in enumerate(ends)]


def ramp(slope: float, length_m: float = 4.0) -> list[Box]:
    return [LANDING, Box((0, length_m), ALL, (-5, 0), slope), Box((length_m, FAR), ALL, (-5, slope * length_m)), *WALLS]


def _patches(sight: Sight, share: float) -> NDArray[np.bool_]:
    field = cv2.resize(sight.rng.normal(size=(10, 14)), sight.depth_m.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return field < np.quantile(field[::4, ::4], share)


def gloss(sight: Sight) -> None:
    sight.depth_m[(sight.points[..., 2] < 0.002) & _patches(sight, 0.6)] = 0


def dark_mat(sight: Sight) -> None:
    sight.depth_m[sight.on_floor & (np.abs(sight.points[..., 0] - 0.6) < 0.6)] = 0


def dark_bottom(sight: Sight) -> None:
    sight.depth_m[sight.points[..., 2] < -1.09] = 0


def flickering_reflections(sight: Sight) -> None:
    sight.depth_m[sight.on_floor & _patches(sight, 0.3)] *= sight.rng.uniform(1.15, 1.8)


def puddle(sight: Sight) -> None:
    wet = sight.on_floor & (np.hypot(sight.points[..., 0] - 0.6, sight.points[..., 1]) < 0.7)
    sight.depth_m[wet] = sight.mirrored_m()[wet]


def polish(sight: Sight) -> None:
    """A floor that turns into a mirror where it is seen at a slant."""
    slanting = sight.on_floor & (sight.depth_m > 2.5)
    sight.depth_m[slanting] = sight.mirrored_m()[slanting]


def lamp(sight: Sight) -> None:
    """A long patch of polish that returns nothing but the image of a lamp, which slides along as the walker comes."""
    x, y = sight.points[..., 0], sight.points[..., 1]
    glint = (np.abs(x + 1.5 - 0.7 * sight.t_s) < 0.25) & (np.abs(y) < 0.2)
    polished = sight.on_floor & (x > -2.2) & (np.abs(y) < 0.45)
    sight.depth_m[polished] *= 1.7 * glint[polished]


def wide_lamp(sight: Sight) -> None:
    """The same, so wide that it runs behind what stands beside the way."""
    x, y = sight.points[..., 0], sight.points[..., 1]
    polished = sight.on_floor & (np.abs(x + 0.9) < 0.9) & (np.abs(y - 0.3) < 0.7)
    sight.depth_m[polished] *= 1.5 * ((np.abs(x + 1.0) < 0.45) & (np.abs(y - 0.3) < 0.45))[polished]


def speckle(sight: Sight) -> None:
    size = max(2, sight.depth_m.shape[1] // 70)
    for row, column in sight.rng.integers(0, sight.depth_m.shape, (25, 2)):
        sight.depth_m[row : row + size, column : column + size] = sight.rng.uniform(0.4, 3)
    stray = sight.rng.random(sight.depth_m.shape) < 0.01
    sight.depth_m[stray] = sight.rng.uniform(0.4, 6, np.count_nonzero(stray))


def glare(sight: Sight) -> None:
    """A blind spot in the middle of the image, ringed with random depths."""
    rows, columns = np.ogrid[: sight.depth_m.shape[0], : sight.depth_m.shape[1]]
    radius = np.hypot(rows / rows.size - 0.55, columns / columns.size - 0.5)
    sight.depth_m[radius < 0.2] = sight.rng.uniform(0.4, 6, np.count_nonzero(radius < 0.2))
    sight.depth_m[radius < 0.14] = 0


def _in_corridor(*boxes: Box) -> list[Box]:
    return [*CORRIDOR, *boxes]


DOORWAY = [Box((0, 0.15), (0.45, 2), (0, 3)), Box((0, 0.15), (-2, -0.45), (0, 3)), Box((0, 0.15), ALL, (2.05, 3))]
RAILS = [Box((-0.1, -0.06), (y, y + 0.04), (0, 1)) for y in (-0.8, -0.55, 0.5, 0.75, 1.0)]
CASES = {
    "beam": Case(_in_corridor(Box((0, 0.2), ALL, (1.6, 1.8))), "head"),
    "hanging sign": Case(_in_corridor(Box((0, 0.02), (-0.1, 0.3), (1.6, 1.8))), "head"),
    "wall cabinet": Case(_in_corridor(Box((0, 0.8), (0.15, 1.2), (1.4, 2.1))), "head"),
    "thin pole": Case(_in_corridor(Box((0, 0.025), (0.15, 0.175), (0, 2.6))), "body"),
    "barrier tape": Case(_in_corridor(Box((0, 0.002), ALL, (0.92, 0.96))), "body"),
    "table top": Case(_in_corridor(Box((0, 0.8), (-0.8, 0.8), (0.72, 0.75))), "body"),
    "door edge-on": Case(_in_corridor(Box((0, 0.85), (-0.14, -0.1), (0, 2.05))), "body"),
    "wall": Case(_in_corridor(Box((0, 0.2), ALL, (0, 3))), "body"),
    "low box": Case(_in_corridor(Box((0, 0.3), (-0.25, 0.05), (0, 0.15))), "ground"),
    "crate": Case(_in_corridor(Box((0, 0.6), (-0.4, 0.4), (0, 0.42))), "ground"),
    "one step up": Case([FLOOR, *WALLS, *steps(0.15, 1)], "ground"),
    "stairs up": Case([FLOOR, *WALLS, *steps(0.17)], "stairs_up"),
    "three steps up": Case([FLOOR, *steps(0.15, 3, 0.33)], "stairs_up"),
    "stairs down": Case([LANDING, *WALLS, *steps(-0.17)], "drop"),
    "one step down": Case([LANDING, *WALLS, *steps(-0.17, 1)], "drop"),
    "kerb down": Case([LANDING, *steps(-0.12, 1)], "drop"),
    "platform edge": Case([LANDING, Box(BEYOND, ALL, (-5, -0.9))], "drop"),
    "platform edge, dark bottom": Case([LANDING, *steps(-1.1, 1), Box((2.2, 3), ALL, (-5, 3))], "drop", dark_bottom),
    "open shaft": Case([LANDING, *WALLS], "drop"),
    "trench": Case([LANDING, *WALLS, *steps(-1.0, 1), Box((0.7, FAR), ALL, (-5, 0))], "drop"),
    "glossy stairs down": Case([LANDING, *WALLS, *steps(-0.17)], "drop", gloss),
    "glossy stairs down behind rails": Case([LANDING, *WALLS, *steps(-0.17), *RAILS], "drop", gloss),
    "step down among reflections": Case([LANDING, *WALLS, *steps(-0.17, 1)], "drop", flickering_reflections),
    "pole in speckle": Case(_in_corridor(Box((0, 0.04), (0, 0.04), (0, 2.6))), "body", speckle),
    "pole, head turned": Case([FLOOR, Box((0, 0.04), (0, 0.04), (0, 2.6))], "body", yaw_deg=18),
    "corridor": Case(CORRIDOR),
    "corridor, head turned": Case(CORRIDOR, yaw_deg=25),
    "trailed wall": Case(_in_corridor(Box(ALL, (0.43, 0.6), (0, 3)))),
    "doorway": Case(_in_corridor(*DOORWAY), stop_m=-0.5),
    "box beside the way": Case(_in_corridor(Box((0, 0.5), (0.5, 1.0), (0, 0.9)))),
    "mat": Case(_in_corridor(Box((0, 1), (-0.6, 0.6), (0, 0.02)))),
    "ramp up": Case(ramp(1 / 12), stop_m=-5),
    "ramp down": Case(ramp(-1 / 12), stop_m=-5),
    "glossy floor": Case(CORRIDOR, fault=gloss),
    "dark mat": Case(CORRIDOR, fault=dark_mat),
    "reflections": Case(CORRIDOR, fault=flickering_reflections),
    "puddle": Case(CORRIDOR, fault=puddle),
    "lamp's image": Case(CORRIDOR, fault=lamp),
    "lamp's image behind a pole": Case(_in_corridor(Box((-1.9, -1.86), (0.42, 0.46), (0, 2.6))), fault=wide_lamp),
    "polished floor": Case(CORRIDOR, fault=polish),
    "speckle": Case(CORRIDOR, fault=speckle),
    "glare": Case(CORRIDOR, fault=glare),
}
RIGS = {
    "chest": Rig(),
    "head": Rig(above_floor_m=1.7, pitch_down_deg=20),
    "drifting": Rig(jitter_m=0.02, tilt_error_deg=0.5, drift=0.03),
    "noisy": Rig(noise_per_m=0.008, above_floor_m=1.45),
    "small": Rig(160, 120, 70, above_floor_m=1.2, noise_grain_px=1),
    "narrow": Rig(640, 480, 58, pitch_down_deg=12, noise_grain_px=6),
    "wide, distorted": Rig(424, 240, 95, distortion=(-0.12, 0.02, 0.001, -0.001, 0.0), pitch_down_deg=8),
    "portrait": Rig(240, 320, 60, above_floor_m=1.05, pitch_down_deg=15),
    "on its side, 30 Hz": Rig(roll_deg=90, pitch_down_deg=20, rate_hz=30),
}


def reports(case: Case, rig: Rig, seed: int) -> list[tuple[float, list[Hazard]]]:
    """For each frame of an approach, the true distance to x = 0 and what was reported."""
    under = [box for box in case.boxes if case.kind is None and (box.slope or box.y == ALL) and box.z[0] < 0]
    stances = [
        (x, y, max((box.z[1] + box.slope * x for box in under if box.x[0] <= x < box.x[1]), default=0.0), yaw_deg)
        for x, y, _, yaw_deg in approach(rig, stop_m=case.stop_m, yaw_deg=case.yaw_deg)
    ]
    detector, travel, found = HazardDetector(Settings()), Travel(), []
    for step in walk(case.boxes, rig, stances, seed, case.fault):
        detector.update(step.t_ns, step.depth, step.odom_from_camera)
        heading = travel.update(step.t_ns, step.odom_from_camera)
        found.append((-step.place[0], detector.hazards(step.odom_from_camera[:3, 3], *heading)))
    return found


def shortfall(case: Case, rig: Rig, seed: int) -> str | None:
    """What was wrong with the warnings of one approach, if anything."""
    found = reports(case, rig, seed)
    for true_m, hazards in found:
        if hazards and (case.kind is None or hazards[0].distance_m < true_m - 2 * TOLERANCE_M):
            return f"false alarm {true_m:.1f} m before x = 0: {hazards[0]}"
    wrong = [
        f"at {true_m:.1f} m: {hazards}"
        for true_m, hazards in found
        if case.kind and true_m < WARN_BY_M + 1e-6
        if not any(one.kind == case.kind and abs(one.distance_m - true_m) <= TOLERANCE_M for one in hazards)
    ]
    due = sum(true_m < WARN_BY_M + 1e-6 for true_m, _ in found)
    if wrong and (wrong[0].startswith(f"at {WARN_BY_M} m") or len(wrong) > (1 - HELD_SHARE) * due):
        return f"wrong in {len(wrong)} of {due} frames, first {wrong[0]}"
    return None


def main() -> None:
    """Every case on every camera, which takes a few minutes."""
    trials = list(itertools.product(RIGS.items(), CASES.items()))
    wrong = 0
    for seed, ((rig_name, rig), (name, case)) in enumerate(trials):
        if problem := shortfall(case, rig, seed):
            wrong += 1
            print(f"{rig_name}, {name}: {problem}", flush=True)
    print(f"{len(trials) - wrong} of {len(trials)} approaches right")


if __name__ == "__main__":
    main()

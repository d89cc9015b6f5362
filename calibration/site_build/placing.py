"""Which pieces make up a site, where they lie in it and at what scale: from pins, or from a measured distance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibration.imports.pins import Distance, Pin, Pinning
from calibration.sequence import Shot
from calibration.site_build import warp as warps
from calibration.site_build.level import CAMERA_HEIGHTS_M
from calibration.site_build.standing import USUAL_CARRIED_M, Standing, moved, sag
from device.geometry import Transform, about_z, rigid

PLAN_STOREY_M = 4.0  # plans do not say how far apart their floors are
SAME_FLOOR_M = 1.0
POSSIBLE_HEIGHTS_M = (0.5, 2.5)  # of a camera above the floor, or above the desks
GOOD_ERROR_M, WORST_ERROR_M = 0.6, 1.5
FARTHEST_FROM_PIN_M = 20.0
SHORTEST_DISTANCE_M = 2.0
AGREEING_SCALES = 1.1
MOST_PINS = 30  # of a piece on a plan; more are thinned


@dataclass(frozen=True, slots=True)
class Placed:
    """Some or all of a piece's frames, each with its own `site_from_piece`."""

    standing: Standing
    frames: list[int]
    similarities: list[Transform]
    carried_m: float
    plan: int | None = None

    @property
    def shots(self) -> list[Shot]:
        return [moved(self.standing.piece.shots[n], one) for n, one in zip(self.frames, self.similarities, strict=True)]

    @property
    def names(self) -> list[str]:
        return [self.standing.piece.names[number] for number in self.frames]


@dataclass(slots=True)
class Placing:
    standings: Sequence[Standing]
    pinning: Pinning
    plan_scales: list[float | None]  # metres a pixel; one that is missing is filled in from a piece that has a scale
    placed: list[Placed] = field(default_factory=list)
    scaled: bool = True
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def place(standings: Sequence[Standing], pinning: Pinning, plan_scales: Sequence[float | None]) -> Placing:
    """Every piece that its pins place; failing any, the largest alone, by preference one with a scale."""
    placing = Placing(standings, pinning, list(plan_scales))
    named = [pin.frame for pin in pinning.pins] + [f for d in pinning.distances for f in (d.from_frame, d.to_frame)]
    if lost := [name for name in named if sum(one.frame_named(name) is not None for one in standings) != 1]:
        placing.problems.append(f"Not the name of exactly one frame with a pose: {', '.join(lost)}; choose another.")
    scales = [_known_scale(standing, placing) for standing in standings]
    for standing, scale in sorted(zip(standings, scales, strict=True), key=lambda pair: pair[1] is None):
        for plan in range(len(pinning.plans)):
            placing.placed += _on_plan(standing, scale, plan, placing)
    if not placing.placed:
        standing, scale = max(zip(standings, scales, strict=True), key=lambda p: (bool(p[1]), len(p[0].piece.shots)))
        placing.scaled = scale is not None
        placing.placed = [_alone(standing, scale or standing.guessed_metres_per_unit)]
    for standing in standings:
        used = {number for one in placing.placed if one.standing is standing for number in one.frames}
        if (left := len(standing.piece.shots) - len(used)) > 0.1 * len(standing.piece.shots):
            placing.problems.append(f"{standing.piece.name}: {left} frames are not placed; pin 5 to 10 on each floor.")
    return placing


def _known_scale(standing: Standing, placing: Placing) -> float | None:
    measured = list(_measured_scales(standing, placing.pinning.distances, placing.problems))
    if measured and max(measured) > AGREEING_SCALES * min(measured):
        apart = f"{max(measured) / min(measured) - 1:.0%}"
        placing.problems.append(f"{standing.piece.name}: the distances disagree by {apart}; measure them again.")
        return None
    scale = float(np.mean(measured)) if measured else standing.piece.metres_per_unit
    return scale if scale and _is_possible(standing, scale, placing.problems) else None


def _measured_scales(standing: Standing, distances: Sequence[Distance], problems: list[str]) -> Iterator[float]:
    centres = standing.centres(1.0)[:, :2]
    for distance in distances:
        first, second = standing.frame_named(distance.from_frame), standing.frame_named(distance.to_frame)
        between = f"The distance from {distance.from_frame} to {distance.to_frame}"
        if first is not None and second is not None:
            if (apart := math.dist(centres[first], centres[second])) and distance.metres >= SHORTEST_DISTANCE_M:
                yield distance.metres / apart
            else:
                problems.append(f"{between} is too short; measure {SHORTEST_DISTANCE_M:.0f} m or, better, 10.")
        elif first is not None:
            problems.append(f"{between} does not end in the same piece; measure within {standing.piece.name}.")


def _is_possible(standing: Standing, scale: float, problems: list[str]) -> bool:
    if standing.carried and not POSSIBLE_HEIGHTS_M[0] < standing.carried * scale < POSSIBLE_HEIGHTS_M[1]:
        problems.append(
            f"{standing.piece.name}: at that scale the camera was {standing.carried * scale:.1f} m above the floor, "
            "so it is not used; check the distance, the units, or the plan's metres a pixel."
        )
        return False
    return True


def _carried_m(standing: Standing, scale: float) -> float:
    height_m = (standing.carried or 0) * scale
    return height_m if CAMERA_HEIGHTS_M[0] < height_m < CAMERA_HEIGHTS_M[1] else USUAL_CARRIED_M


def _alone(standing: Standing, scale: float) -> Placed:
    count, similarity, carried_m = len(standing.piece.shots), standing.similarity(scale), _carried_m(standing, scale)
    if standing.piece.imported:
        return Placed(standing, list(range(count)), [similarity] * count, carried_m)
    lifts_m = carried_m - sag(standing.centres(scale))
    return Placed(standing, list(range(count)), [rigid(np.eye(3), (0, 0, z)) @ similarity for z in lifts_m], carried_m)


def _pins(standing: Standing, plan: int, placing: Placing) -> dict[int, Pin]:
    file, piece = placing.pinning.plans[plan].file, standing.piece
    found = ((standing.frame_named(pin.frame), pin) for pin in placing.pinning.pins if pin.plan == file)
    pins = {number: pin for number, pin in found if number is not None}
    if (
        not pins
        and piece.in_plan_pixels
        and len(placing.pinning.plans) == 1
        and standing.upright_from_piece[2, 2] > 0.98
    ):
        pins = {n: Pin(piece.names[n], file, y, x) for n, (x, y) in enumerate(piece.poses[:, :2, 3].tolist())}
    return {number: pins[number] for number in sorted(pins)[:: math.ceil(len(pins) / MOST_PINS) or 1]}


def _on_plan(standing: Standing, known_scale: float | None, plan: int, placing: Placing) -> list[Placed]:
    pins, file, problems = _pins(standing, plan, placing), placing.pinning.plans[plan].file, placing.problems
    where, numbers = f"{standing.piece.name} on {file}", np.array(list(pins), int)
    if len(pins) < warps.FEWEST_PINS:
        problems += [f"{where} has {len(pins)} pins; give it 5 to 10."] * bool(pins)
        return []
    pixels = np.array([pin.column - 1j * pin.row for pin in pins.values()])
    pixels_per_unit = warps.scale_between(standing.centres(1.0)[numbers] @ (1, 1j, 0), pixels)
    metres_per_pixel = placing.plan_scales[plan] or (known_scale and pixels_per_unit and known_scale / pixels_per_unit)
    if metres_per_pixel is None:
        problems.append(f"{file} has no scale; give its --metres-per-pixel, or a --distance between two frames.")
        return []
    scale, targets = metres_per_pixel * pixels_per_unit, metres_per_pixel * pixels
    if np.std(targets) < warps.LEAST_SPREAD_M:
        problems.append(f"{where}: the pins are within a metre or two; spread them out, and check the plan's scale.")
        return []
    centres = standing.centres(scale)
    flat, sags_m = centres @ (1, 1j, 0), sag(centres)
    warp, wrong = warps.fit_warp(flat[numbers], targets)
    heights_m = centres[:, 2] - sags_m
    pinned_m = float(np.median(heights_m[numbers]))
    frames = np.flatnonzero(np.abs(heights_m - pinned_m) < SAME_FLOOR_M)
    positions, turns = warp.at(flat[frames])
    if fault := _fault(warp, turns):
        problems.append(f"{where} is not placed: {fault}.")
    if fault or not _is_possible(standing, scale, problems):
        return []
    placing.plan_scales[plan] = metres_per_pixel
    placing.notes.append(f"{where}: {len(warp.sources)} pins, each {warp.error_m:.2f} m from where the others put it.")
    problems += [f"{where}: the pin of {pins[numbers[n]].frame} fits no other and is ignored; move it." for n in wrong]
    problems += [f"{where}: {doubt}." for doubt in _doubts(warp, flat[frames], known_scale and scale / known_scale)]
    carried_m, similarities = _carried_m(standing, scale), []
    for number, position, turn in zip(frames, positions, turns, strict=True):
        local, z_m = (
            abs(turn) * about_z(np.angle(turn)),
            plan * PLAN_STOREY_M + carried_m + heights_m[number] - pinned_m,
        )
        shift = (position.real, position.imag, z_m) - local @ centres[number]
        similarities.append(rigid(local, shift) @ standing.similarity(scale))
    return [Placed(standing, frames.tolist(), similarities, carried_m, plan)]


def _fault(warp: warps.Warp, turns: warps.Points) -> str:
    if warps.is_mirrored(warp):
        return "the path is the mirror image of its pins; give the row before the column, and check the video"
    if warp.error_m > WORST_ERROR_M or np.abs(np.log(np.abs(turns) + 1e-9)).max() > math.log(warps.MOST_STRETCH):
        return f"its pins disagree by {warp.error_m:.1f} m; pin where the camera was, or film it again"
    return ""


def _doubts(warp: warps.Warp, path: warps.Points, scale_ratio: float | None) -> Iterator[str]:
    if warp.error_m > GOOD_ERROR_M:
        yield f"the pins agree only to {warp.error_m:.1f} m; check them, and add one at each turn"
    if (farthest_m := np.abs(path[:, None] - warp.sources).min(axis=1).max()) > FARTHEST_FROM_PIN_M:
        yield f"part of the walk is {farthest_m:.0f} m from any pin; add one there"
    if scale_ratio and abs(math.log(scale_ratio)) > math.log(AGREEING_SCALES):
        yield f"the plan makes it {scale_ratio:.2f} times its measured size; check the plan's scale"

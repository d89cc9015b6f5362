"""When to warn of a hazard: by time to contact, once as it comes up, and again when only a stop will do."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.geometry import Array, wrap_angle
from device.grid import Grid
from device.guide.room import is_seen_clear
from device.guide.route import towards
from device.guide.steering import side_of
from device.guide.wearer import STANDING_M_S
from device.hazards.hazard import Hazard
from device.odometry.motion import Motion
from firmware_bridge.readings import SECOND_NS

NOTICE_S = 3.0
STOP_S = 1.45  # a slow reaction, and the stop itself
MARGIN_M = 0.3
DROP_MARGIN_M = 0.5
AHEAD_M = 0.14  # nearer the middle of the way than this, a hazard has no side
SAME_HAZARD_M = 1.2
STEADY_RAD, STEADY_NS = math.radians(10), 4 * SECOND_NS // 10
FORGET_NS = 8 * SECOND_NS
REPEAT_STOP_NS = 5 * SECOND_NS // 2
FLOOR_NEEDED_S, FLOOR_UNSEEN_NS, FLOOR_REARM_NS = 1.5, 3 * SECOND_NS // 2, 30 * SECOND_NS


@dataclass(slots=True)
class _Told:
    is_drop: bool
    point: Array
    seen_ns: int
    stopped_ns: int | None = None


class Warnings:
    def __init__(self) -> None:
        self._told: list[_Told] = []
        self._steady_rad, self._steady_ns = 0.0, 0
        self._floor_seen_ns: int | None = None
        self._floor_missed_ns: int | None = None  # the latest moment of the spell that the wearer was told of

    def update(
        self, motion: Motion, hazards: list[Hazard], steered: bool, expected: Callable[[Array], bool]
    ) -> list[Cue]:
        """While `steered`, the guide stops the wearer for all but drops, and mapped walls and furniture go unsaid."""
        self._told = [told for told in self._told if motion.t_ns - told.seen_ns < FORGET_NS]
        # What the way sweeps across during a turn is not about to be met, unless it is so near that they must stop.
        if abs(wrap_angle(motion.heading_rad - self._steady_rad)) > STEADY_RAD:
            self._steady_rad, self._steady_ns = motion.heading_rad, motion.t_ns
        cues = []
        for hazard in hazards:
            point = motion.position[:2] + np.array([hazard.distance_m, hazard.left_m]) @ _axes(motion.heading_rad)
            if not (steered and hazard.kind in ("body", "ground") and expected(point)):
                cues += self._warn(motion, hazard, point, may_stop=not steered or hazard.kind == "drop")
            if hazard.kind == "body":
                break  # what lies behind it cannot be met first
        return sorted(cues, key=lambda cue: (not cue.kind.endswith("_stop"), cue.priority))[:1]

    def watch_floor(self, motion: Motion, known_m: float) -> list[Cue]:
        """Say once that the floor cannot be seen, when the wearer has kept walking towards unknown ground."""
        now_ns = motion.t_ns
        if (
            self._floor_seen_ns is None
            or motion.speed_m_s < STANDING_M_S
            or known_m > FLOOR_NEEDED_S * motion.speed_m_s + MARGIN_M
        ):
            self._floor_seen_ns = now_ns
        if now_ns - self._floor_seen_ns < FLOOR_UNSEEN_NS:
            return []
        news = self._floor_missed_ns is None or now_ns - self._floor_missed_ns > FLOOR_REARM_NS
        self._floor_missed_ns = now_ns
        return [make_cue("floor_unseen", now_ns)] if news else []

    def _warn(self, motion: Motion, hazard: Hazard, point: Array, may_stop: bool) -> list[Cue]:
        now_ns, is_drop, moving = motion.t_ns, hazard.kind == "drop", motion.speed_m_s >= STANDING_M_S
        told = next((t for t in self._told if t.is_drop == is_drop and math.dist(t.point, point) < SAME_HAZARD_M), None)
        if told:
            told.point, told.seen_ns = point, now_ns
        gap_m = hazard.distance_m - (DROP_MARGIN_M if is_drop else MARGIN_M)
        # Someone who stands facing a drop may set off at any moment.
        if not (moving or is_drop) or gap_m > NOTICE_S * max(motion.speed_m_s, 0.5):
            return []
        may_stop &= told is None or told.stopped_ns is None or now_ns - told.stopped_ns > REPEAT_STOP_NS
        stops = may_stop and moving and gap_m <= STOP_S * motion.speed_m_s
        if not stops and (told or now_ns - self._steady_ns < STEADY_NS):
            return []
        if told is None:
            self._told.append(told := _Told(is_drop, point, now_ns))
        told.stopped_ns = now_ns if stops else None
        return [hazard_cue(hazard, now_ns, "_stop" if stops else "")]


def way_round(motion: Motion, live: Grid) -> list[Cue]:
    """For a wearer who is not being guided and has just been stopped: the side on which the floor is seen clear."""
    for degrees in (25, -25, 45, -45):
        if is_seen_clear(live, motion.position, motion.heading_rad + math.radians(degrees), 1.8):
            return [make_cue("way_round", motion.t_ns, side=side_of(degrees))]
    return []


def hazard_cue(hazard: Hazard, now_ns: int, suffix: str = "") -> Cue:
    motor = "centre" if abs(hazard.left_m) < AHEAD_M else "left" if hazard.left_m > 0 else "right"
    return make_cue(hazard.kind + suffix, now_ns, motor=motor, where="ahead" if motor == "centre" else f"ahead {motor}")


def _axes(heading_rad: float) -> Array:
    return np.array([towards(heading_rad), towards(heading_rad + math.pi / 2)])

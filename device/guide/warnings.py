"""When to warn of a hazard: by time to contact, once as it comes up, and again when only a stop will do."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from device.cues.cue import Cue
from device.cues.phrasing import side_of
from device.cues.table import make_cue, stops_the_wearer
from device.cues.words import words
from device.geometry import Array, wrap_angle
from device.grid import Grid
from device.guide.room import is_seen_clear
from device.guide.route import towards
from device.guide.wearer import STANDING_M_S
from device.hazards.hazard import Hazard
from device.odometry.motion import Motion
from firmware_bridge.readings import SECOND_NS

NOTICE_S = 3.0
STOP_S = 1.45  # a slow reaction, and the stop itself
DROP_STOP_S = 1.85  # and time to hear the word, should the buzz go unfelt
MARGIN_M = 0.3
DROP_MARGIN_M = 0.5
AHEAD_M = 0.14  # nearer the middle of the way than this, a hazard has no side
SAME_HAZARD_M = 1.2
STEADY_RAD, STEADY_NS = math.radians(10), 4 * SECOND_NS // 10
FORGET_NS = 8 * SECOND_NS
REPEAT_STOP_NS, UNHEEDED_STOP_NS = 5 * SECOND_NS // 2, 3 * SECOND_NS // 2
CREPT_M, BRINK_M = 0.25, 0.8
FLOOR_UNSEEN_S, MAPPED_FLOOR_UNSEEN_S = 0.4, 1.5
# Between two spells of unseen floor. One stop must not use up the next, which may be at a stairwell.
FLOOR_REARM_NS = {"floor_unseen": 30 * SECOND_NS, "floor_unseen_stop": 3 * SECOND_NS}
FLOOR_IN_SIGHT_M = 2.9  # further off, sound floor gives few readings
FAMILIES = {"drop": "drop", "head": "head"}  # the other kinds turn into one another as more of a thing is seen
STEPS = ("drop", "stairs_up")
WAY_ROUND_M = 1.8


@dataclass(frozen=True, slots=True)
class Situation:
    """What else is going on, which decides how much need be said."""

    range_m: float
    steered: bool = False  # the guide makes the stops for all but drops
    on_stairs: bool = False  # by intent, so steps are told once and no more
    expected: Callable[[Array], bool] = lambda point: False  # whether the site has something solid at a point
    felt_for: tuple[str, ...] = ()  # the kinds that are met on purpose, as a rail is, or a lift's door
    name_of: Callable[[Hazard, Array], str] = lambda hazard, point: ""  # of the furniture that it surely is


@dataclass(slots=True)
class _Told:
    family: str | None
    point: Array
    seen_ns: int
    told_at_m: float
    stopped: Motion | None = None


class Warnings:
    def __init__(self) -> None:
        self._told: list[_Told] = []
        self._steady_rad, self._steady_ns = 0.0, 0
        self._floor_seen_ns: int | None = None
        self._floor_missed_ns: dict[str, int] = {}  # the latest moment of each spell that the wearer was told of

    def update(self, motion: Motion, hazards: list[Hazard], situation: Situation) -> list[Cue]:
        """The most urgent cue alone. Any other comes up again with the next frame."""
        self._told = [told for told in self._told if motion.t_ns - told.seen_ns < FORGET_NS]
        # What the way sweeps across during a turn is not about to be met, unless it is so near that they must stop.
        if abs(wrap_angle(motion.heading_rad - self._steady_rad)) > STEADY_RAD:
            self._steady_rad, self._steady_ns = motion.heading_rad, motion.t_ns
        due, is_hidden = [], False
        for hazard in hazards:
            point = motion.position[:2] + np.array([hazard.distance_m, hazard.left_m]) @ _axes(motion.heading_rad)
            is_minded = situation.steered or hazard.kind in situation.felt_for
            is_mapped = is_minded and hazard.kind in ("body", "ground") and situation.expected(point)
            # Little behind an obstacle can be met first, but a wearer may brush past a pole and on to the stairs.
            if not is_mapped and (hazard.kind == "drop" or not is_hidden):
                told = self._recall(hazard, point, motion.t_ns)
                if (suffix := self._urgency(motion, hazard, told, situation)) is not None:
                    told = told or _Told(FAMILIES.get(hazard.kind), point, motion.t_ns, hazard.distance_m)
                    cue = hazard_cue(hazard, motion.t_ns, suffix, situation.name_of(hazard, point))
                    due.append((cue, told, hazard.distance_m))
            is_hidden |= hazard.kind == "body"
        if not due:
            return []
        cue, told, distance_m = min(due, key=lambda one: (not stops_the_wearer(one[0]), one[0].priority))
        told.stopped, told.told_at_m = motion if stops_the_wearer(cue) else None, distance_m
        self._told = [*(other for other in self._told if other is not told), told]
        return [cue]

    def watch_floor(self, motion: Motion, known_m: float, is_mapped: Callable[[], bool]) -> list[Cue]:
        """Say once that the floor cannot be seen. Unless the site vouches for it, say so in time to stop short."""
        now_ns, speed = motion.t_ns, motion.speed_m_s
        needed_m = min((STOP_S + FLOOR_UNSEEN_S) * speed + DROP_MARGIN_M, FLOOR_IN_SIGHT_M)
        is_needed = speed >= STANDING_M_S and known_m <= needed_m
        if self._floor_seen_ns is None or not is_needed or now_ns - self._steady_ns < STEADY_NS:
            self._floor_seen_ns = now_ns
        if (unseen_s := (now_ns - self._floor_seen_ns) / SECOND_NS) < FLOOR_UNSEEN_S:
            return []
        kind = "floor_unseen" if is_mapped() else "floor_unseen_stop"
        if kind == "floor_unseen" and (unseen_s < MAPPED_FLOOR_UNSEEN_S or known_m > STOP_S * speed + MARGIN_M):
            return []
        is_news = now_ns - self._floor_missed_ns.get(kind, -math.inf) > FLOOR_REARM_NS[kind]
        self._floor_missed_ns |= {kind: now_ns, "floor_unseen": now_ns}
        return [make_cue(kind, now_ns)] if is_news else []

    def _recall(self, hazard: Hazard, point: Array, now_ns: int) -> _Told | None:
        for told in self._told:
            if told.family == FAMILIES.get(hazard.kind) and math.dist(told.point, point) < SAME_HAZARD_M:
                told.point, told.seen_ns = point, now_ns
                return told
        return None

    def _urgency(self, motion: Motion, hazard: Hazard, told: _Told | None, situation: Situation) -> str | None:
        """The ending of the cue's kind, or None for no cue."""
        is_drop, speed = hazard.kind == "drop", motion.speed_m_s
        is_moving, is_steady = speed >= STANDING_M_S, motion.t_ns - self._steady_ns >= STEADY_NS
        gap_m = hazard.distance_m - (DROP_MARGIN_M if is_drop else MARGIN_M)
        is_minded = situation.steered or hazard.kind in situation.felt_for
        if is_drop or not is_minded:
            may_repeat = not (situation.on_stairs and hazard.kind in STEPS)
            if told is None or told.stopped is None or (may_repeat and _is_unheeded(told.stopped, motion)):
                brink_m = min(BRINK_M, told.told_at_m - CREPT_M) if told else 0.0
                has_crept = is_drop and is_steady and hazard.distance_m < brink_m
                if has_crept or (is_moving and gap_m <= (DROP_STOP_S if is_drop else STOP_S) * speed):
                    return "_stop"
        # Someone who stands facing a drop may set off at any moment.
        is_coming = (is_moving or is_drop) and gap_m <= NOTICE_S * max(speed, 0.5)
        if told or not (is_coming and is_steady) or hazard.distance_m > situation.range_m:
            return None
        return "_steered" if is_minded and hazard.kind in ("head", "body", "ground") else ""


def way_round(motion: Motion, live: Grid, hazards_towards: Callable[[float], list[Hazard]]) -> list[Cue]:
    """For a wearer who is not being guided and has just been stopped: the side on which the floor is seen clear.

    The ground at their feet is out of view, so no side is called clear with steps or glass anywhere about.
    """
    sides = {degrees: hazards_towards(motion.heading_rad + math.radians(degrees)) for degrees in (0, 25, -25, 45, -45)}
    if any(hazard.kind in (*STEPS, "glass") for hazards in sides.values() for hazard in hazards):
        return []
    for degrees, hazards in sides.items():
        is_clear = degrees and all(hazard.distance_m > WAY_ROUND_M + 0.5 for hazard in hazards)
        if is_clear and is_seen_clear(live, motion.position, motion.heading_rad + math.radians(degrees), WAY_ROUND_M):
            return [make_cue("way_round", motion.t_ns, side=side_of(degrees))]
    return []


def hazard_cue(hazard: Hazard, now_ns: int, suffix: str = "", name: str = "") -> Cue:
    """A name takes the place of "obstacle" in a notice. A stop always sounds the same."""
    motor = "centre" if abs(hazard.left_m) < AHEAD_M else "left" if hazard.left_m > 0 else "right"
    where = "ahead" if motor == "centre" else f"ahead {motor}"
    cue = make_cue(hazard.kind + suffix, now_ns, motor=motor, where=where)
    return replace(cue, text=words("named_hazard", name=name, where=where)) if name and suffix != "_stop" else cue


def _is_unheeded(stopped: Motion, now: Motion) -> bool:
    has_slowed = now.speed_m_s < 0.8 * stopped.speed_m_s
    return now.t_ns - stopped.t_ns > (REPEAT_STOP_NS if has_slowed else UNHEEDED_STOP_NS)


def _axes(heading_rad: float) -> Array:
    return np.array([towards(heading_rad), towards(heading_rad + math.pi / 2)])

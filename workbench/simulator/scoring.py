"""The figures of a set of simulated walks."""

from bisect import bisect_left

import numpy as np

from device.cues.cue import Cue, Priority
from device.cues.table import speaking_ns
from device.guide.route import towards
from device.hazards.way import GROUND_BELOW_M, HEAD_ABOVE_M
from device.output.speech_queue import schedule
from firmware_bridge.readings import SECOND_NS
from workbench.rooms.scores import room_scores
from workbench.simulator.ground_truth import GroundTruth
from workbench.simulator.outcome import Outcome
from workbench.simulator.people.witness import action_scores
from workbench.simulator.walker import Walker

ALERT_REACH_M = 3.3
ALERT_HALF_WIDTH_M = 0.5  # the way's 0.35 m, and the sway of a step
BARRIER_REACH_M = 6.0
# No building has glass, or a room that cannot be reached.
NEVER_TRUE = ("glass", "glass_stop", "blocked", "no_route", "door_shut")
UNTOLD_S, MISPLACED_M = 999.0, 1.0
FAULT_CUES = {
    "camera-frozen": "camera_frozen",
    "camera-covered": "camera_covered",
    "dark": "dark",
    "pod-lost": "pod_lost",
    "pod-garbled": "pod_garbled",
    "moved": "position_lost",
}

Figures = dict[str, float | None]


def is_false_alert(cue: Cue, walker: Walker, truth: GroundTruth) -> bool:
    """A hazard was named and none of its height lies in the walker's true way, or an open way was called shut."""
    here = np.array([walker.position.real, walker.position.imag])
    if cue.kind in NEVER_TRUE or cue.kind.startswith("person_"):  # only the crowd can bear one of those out
        return True
    if cue.kind == "detour":
        is_barrier = np.array([thing.name == "barrier tape" for thing in truth.owners])
        return not (np.abs(truth.solids.offsets(here))[is_barrier] < BARRIER_REACH_M).any()
    kind = cue.kind.removesuffix("_stop").removesuffix("_steered")
    if kind == "stairs_up" and walker.is_going_up:
        return False
    is_step = np.array([thing.name == "stairs up" for thing in truth.owners])
    heights = {"head": truth.tops_m > HEAD_ABOVE_M, "ground": truth.bottoms_m < GROUND_BELOW_M, "stairs_up": is_step}
    if kind not in (*heights, "body", "drop") and cue.kind != "floor_unseen_stop":
        return False
    things = truth.drops if kind in ("drop", "floor_unseen") else truth.solids
    of_its_kind = heights.get(kind, np.ones(len(things.boxes), bool))
    way = here + np.outer(np.arange(0, ALERT_REACH_M, 0.1), towards(walker.heading_rad))
    return all((np.abs(things.offsets(point))[of_its_kind] > ALERT_HALF_WIDTH_M).all() for point in way)


def figures(outcomes: list[Outcome], fault: str = "") -> Figures:
    seconds = sum(walk.duration_ns for walk in outcomes) / SECOND_NS
    errors_m = [moment.error_m for walk in outcomes for moment in walk.moments if moment.is_sure]
    first_fixes_s = [
        next((moment.t_ns for moment in walk.moments if moment.is_sure), walk.duration_ns) / SECOND_NS
        for walk in outcomes
    ]
    rooms = [([one.room for one in walk.moments], [one.believed_room for one in walk.moments]) for walk in outcomes]
    spoken_ns = sum(said.end_ns - said.start_ns for walk in outcomes for said in schedule(walk.cues, speaking_ns))
    found: Figures = {
        "walks": len(outcomes),
        "success_rate": sum(walk.arrived for walk in outcomes) / len(outcomes),
        "spl": sum(walk.arrived * walk.shortest_m / max(walk.shortest_m, walk.distance_m) for walk in outcomes)
        / len(outcomes),
        "distance_m": sum(walk.distance_m for walk in outcomes),
        "duration_s": seconds,
        "collisions": sum(len(walk.bumps) + walk.walked_into for walk in outcomes),
        "people_walked_into": sum(walk.walked_into for walk in outcomes),
        "bumped_by_people": sum(walk.bumped_by for walk in outcomes),
        "falls": sum(walk.fell for walk in outcomes),
        "position_error_median_m": float(np.median(errors_m)) if errors_m else None,
        "position_error_p95_m": float(np.percentile(errors_m, 95)) if errors_m else None,
        "position_error_max_m": max(errors_m, default=None),
        "sure_share": len(errors_m) / sum(len(walk.moments) for walk in outcomes),
        "false_alerts_per_min": sum(len(walk.false_alerts) for walk in outcomes) * 60 / seconds,
        "speech_share": spoken_ns / SECOND_NS / seconds,
        "engine_cpu_share": sum(walk.engine_cpu_s for walk in outcomes) / seconds,
        "first_fix_median_s": float(np.median(first_fixes_s)),
        "quick_fix_share": float(np.mean(np.array(first_fixes_s) < 2)),
        "misplaced_turns": sum(map(_misplaced_turns, outcomes)),
        **dict(zip(("room_ff1", "room_asf1"), room_scores(rooms), strict=True)),
        **action_scores([spell for walk in outcomes for spell in walk.spells]),
    }
    if fault:
        delays_s = [_told_after_s(walk, fault) for walk in outcomes if walk.fault_ns is not None]
        found["fault_told_after_s"] = max(delays_s, default=None)
    return {name: round(float(value), 4) if isinstance(value, float) else value for name, value in found.items()}


def _misplaced_turns(walk: Outcome) -> int:
    """Turns that were given from a position over a metre wrong."""
    stamps_ns = [moment.t_ns for moment in walk.moments]
    turns = (cue for cue in walk.cues if cue.kind in ("turn", "turn_now"))
    moments = (walk.moments[min(bisect_left(stamps_ns, cue.t_ns), len(stamps_ns) - 1)] for cue in turns)
    return sum(moment.error_m > MISPLACED_M for moment in moments)


def _told_after_s(walk: Outcome, fault: str) -> float:
    """Until the wearer began to hear of it."""
    began_ns = walk.fault_ns or 0
    faults = (said for said in schedule(walk.cues, speaking_ns) if said.cue.priority == Priority.FAULT)
    told = (said.start_ns for said in faults if said.cue.kind == FAULT_CUES[fault] and said.cue.t_ns >= began_ns)
    return next(((start_ns - began_ns) / SECOND_NS for start_ns in told), UNTOLD_S)

"""A simulated walk, put for people: a line of progress, and records for the report."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from device.engine import Estimate
from firmware_bridge.readings import SECOND_NS
from workbench.report.record import EstimatedPoint, Mishap, TruePoint, WalkRecord
from workbench.simulator.outcome import Outcome
from workbench.simulator.scoring import figures


def headline(walk: Outcome) -> str:
    ending = "arrived at" if walk.arrived else "FELL on the way to" if walk.fell else "did NOT reach"
    bumps = "".join(f", bumped into the {bump.thing.name} at {bump.t_s:.0f} s" for bump in walk.bumps)
    length = f"{walk.distance_m:.0f} m in {walk.duration_ns / SECOND_NS:.0f} s"
    return f"Walk {walk.number}: {ending} {walk.place}, {length}{bumps}"


def records_of(walk: Outcome, fault: str, floor_names: Sequence[str]) -> list[WalkRecord]:
    """One for each floor that the walk was on. The first has the whole walk's figures."""
    measured = {name: value for name, value in figures([walk], fault).items() if value is not None}
    del measured["walks"], measured["success_rate"], measured["quick_fix_share"]
    walker = {"pace_m_s": round(walk.traits.pace_m_s, 2), "reaction_s": round(walk.traits.reaction_s, 2)}
    mishaps = [Mishap(round(b.t_s * SECOND_NS), b.position.real, b.position.imag, "bump") for b in walk.bumps]
    if walk.fell:
        mishaps.append(Mishap(walk.duration_ns, walk.end.real, walk.end.imag, "fall"))
    stays = [list(moments) for _, moments in groupby(walk.moments, lambda moment: moment.floor)]
    starts_ns = [0, *(stay[0].t_ns for stay in stays[1:])]
    return [
        WalkRecord(
            title=f"Walk {walk.number}, to {walk.place}" + f": {floor_names[stay[0].floor]}" * (len(stays) > 1),
            figures={"arrived": walk.arrived, **measured, **walker} if stay is stays[0] else {},
            cues=[cue for cue in walk.cues if start_ns <= cue.t_ns < end_ns],
            true_path=[TruePoint(moment.t_ns, *moment.site_from_camera[:2, 3]) for moment in stay],
            estimated_path=[_point(moment.estimate) for moment in stay if moment.estimate],
            goal=walk.place,
            mishaps=[mishap for mishap in mishaps if start_ns <= mishap.t_ns < end_ns],
            floor=floor_names[stay[0].floor],
            start_ns=start_ns,
        )
        for stay, (start_ns, end_ns) in zip(stays, pairwise([*starts_ns, walk.duration_ns + SECOND_NS]), strict=True)
    ]


def _point(estimate: Estimate) -> EstimatedPoint:
    x_m, y_m = estimate.site_from_camera[:2, 3]
    return EstimatedPoint(estimate.t_ns, x_m, y_m, estimate.sigma_m, estimate.sure)

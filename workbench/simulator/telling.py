"""A simulated walk, put for people: a line of progress, and a record for the report."""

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


def record_of(walk: Outcome, fault: str) -> WalkRecord:
    mishaps = [Mishap(round(b.t_s * SECOND_NS), b.position.real, b.position.imag, "bump") for b in walk.bumps]
    if walk.fell:
        mishaps.append(Mishap(walk.duration_ns, walk.end.real, walk.end.imag, "fall"))
    measured = {name: value for name, value in figures([walk], fault).items() if value is not None}
    del measured["walks"], measured["success_rate"], measured["quick_fix_share"]
    walker = {"pace_m_s": round(walk.traits.pace_m_s, 2), "reaction_s": round(walk.traits.reaction_s, 2)}
    return WalkRecord(
        title=f"Walk {walk.number}, to {walk.place}",
        figures={"arrived": walk.arrived, **measured, **walker},
        cues=walk.cues,
        true_path=[TruePoint(moment.t_ns, *moment.site_from_camera[:2, 3]) for moment in walk.moments],
        estimated_path=[_point(moment.estimate) for moment in walk.moments if moment.estimate],
        goal=walk.place,
        mishaps=mishaps,
    )


def _point(estimate: Estimate) -> EstimatedPoint:
    x_m, y_m, z_m = estimate.site_from_camera[:3, 3]
    return EstimatedPoint(estimate.t_ns, x_m, y_m, estimate.sigma_m, estimate.sure, z_m)

"""A picture of a track: its plan, and its height over time."""

from pathlib import Path

from matplotlib.figure import Figure

from device.geometry import Array, about_z

TRACK_COLOUR, TRUTH_COLOUR = "#0b62a4", "#d9730d"


def draw(path: Path, title: str, track: Array, truth: Array | None, truth_turn_rad: float) -> None:
    """Both are rows of t, x, y and z from the same start. The track is turned into the truth's frame."""
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    plan, profile = figure.subplots(1, 2, width_ratios=(3, 2))
    x, y, z = (track[:, 1:] @ about_z(truth_turn_rad).T).T
    plan.plot(x, y, color=TRACK_COLOUR, linewidth=1.2, label="track")
    profile.plot(track[:, 0] - track[0, 0], z, color=TRACK_COLOUR, linewidth=1)
    if truth is not None and len(truth) > 2:
        plan.plot(truth[:, 1], truth[:, 2], "--", color=TRUTH_COLOUR, linewidth=1.2, label="truth")
        profile.plot(truth[:, 0] - track[0, 0], truth[:, 3], "--", color=TRUTH_COLOUR, linewidth=1)
    plan.plot(x[0], y[0], "o", color="black", fillstyle="none", markersize=9, label="start")
    plan.plot(x[-1], y[-1], "x", color="black", markersize=7, label="end")
    plan.set(title="From above", xlabel="x (m)", ylabel="y (m)")
    plan.set_aspect("equal", adjustable="datalim")
    low_m, high_m = profile.get_ylim()
    profile.set(title="Height", xlabel="time (s)", ylabel="z (m)", ylim=(min(low_m, -0.5), max(high_m, 1.0)))
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    for axes in (plan, profile):
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=130)

"""A picture of a scan and its objects: each floor in plan, and from above one corner."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from device.geometry import Array, about_z
from device.objects.kinds import KINDS, Object
from device.objects.lattice import HIGHEST_M, in_reach

MOST_POINTS = 150_000
PLAN = np.eye(3)
OBLIQUE = np.array([[1, 0, 0], [0, 0.7, 0.714], [0, -0.714, 0.7]]) @ about_z(math.radians(20))
EDGES = [0, 1, 2, 3, 0, 4, 5, 1, 5, 6, 2, 6, 7, 3, 7, 4]  # one stroke through a box's eight corners


def draw(floors: Sequence[tuple[str, Array, Sequence[Object]]], path: Path) -> None:
    figure = Figure((16, 8 * len(floors)), layout="constrained")
    for (name, points, objects), row in zip(floors, figure.subplots(len(floors), 2, squeeze=False), strict=True):
        points = points[in_reach(points)]
        for axes, view in zip(row, (PLAN, OBLIQUE), strict=True):
            _draw(axes, view, points[:: len(points) // MOST_POINTS + 1], objects)
        row[0].set_title(f"{name}, in metres. Darker is higher, and a dashed box is unsure.", parse_math=False)
        row[1].set_axis_off()
    figure.savefig(path, dpi=100)


def _draw(axes: Axes, view: Array, points: Array, objects: Sequence[Object]) -> None:
    points = points[np.argsort(points @ view[2])]
    size = np.clip(300 / np.ptp(points[:, :2], axis=0).max(initial=1) ** 2, 0.3, 9) if len(points) else 1
    across, up = view[:2] @ points.T
    axes.scatter(across, up, size, points[:, 2], cmap="bone_r", vmin=-0.5, vmax=HIGHEST_M, linewidths=0)
    for number, one in enumerate(objects, 1):
        colour = colormaps["tab10"](KINDS.index(one.kind))
        corners = np.column_stack([np.tile(one.corners, (2, 1)), np.repeat([0, one.height_m], 4)]) @ view[:2].T
        axes.plot(*corners[EDGES].T, color=colour, linestyle="-" if one.sure else "--", linewidth=1.5)
        if one.front_known:
            axes.annotate(
                "", corners[:2].mean(axis=0), corners[:4].mean(axis=0), arrowprops={"arrowstyle": "->", "color": colour}
            )
        label = f"{number} {one.kind}" + "?" * (not one.sure)
        axes.annotate(
            label,
            corners[4:].mean(axis=0),
            ha="center",
            va="bottom",
            bbox={"fc": "w", "ec": colour, "pad": 1, "alpha": 0.7},
        )
    axes.set_aspect("equal")

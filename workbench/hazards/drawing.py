"""A picture of what was found: the camera's view and the plan in the same colours, over a list of the hazards."""

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, about_z, apply, pixel_rays
from device.grid import Cell
from device.hazards.surroundings import Surroundings
from device.settings import Settings
from workbench.hazards.sources import Finding

Picture = NDArray[np.uint8]

SIDE_PX, PLAN_M, BEHIND_M, LINE_PX = 480, 6.0, 1.5, 24
# Okabe and Ito's colours, which colour-blind readers can tell apart; blue, green, red.
LEGEND = {
    Cell.UNKNOWN: ("unknown", (150, 150, 150)),
    Cell.FREE: ("free floor", (115, 158, 0)),
    Cell.OBSTACLE: ("obstacle", (0, 159, 230)),
    Cell.DROP: ("drop", (167, 121, 204)),
    Cell.STAIRS_UP: ("stairs up", (233, 180, 86)),
}
COLOURS = np.array([colour for _, colour in LEGEND.values()], np.uint8)
WHITE, PAPER = (255, 255, 255), 30


def png_of(finding: Finding, around: Surroundings, settings: Settings) -> bytes:
    pictures = np.hstack([_camera_view(finding, around, settings), _plan_view(finding, around, settings)])
    caption = np.full(((len(finding.phrases) + 2) * LINE_PX + 8, pictures.shape[1], 3), PAPER, np.uint8)
    for place, (name, colour) in enumerate(LEGEND.values()):
        _write(caption, name, (8 + 110 * place, LINE_PX), colour)
    height_m = finding.camera_height_m
    floor = "no floor seen" if height_m is None else f"camera {height_m:.2f} m above the floor"
    for line, text in enumerate([floor, *finding.phrases], 2):
        _write(caption, text, (8, line * LINE_PX), WHITE)
    return cv2.imencode(".png", np.vstack([pictures, caption]))[1].tobytes()


def _camera_view(finding: Finding, around: Surroundings, settings: Settings) -> Picture:
    """Each pixel in the colour of the cell that it lies over, or that its ray drops through; nearer is brighter."""
    depth_m, pose, plan = finding.depth.millimetres * 0.001, finding.world_from_camera, around.plan
    points = apply(pose, pixel_rays(finding.depth.intrinsics) * depth_m[..., None])
    camera_m = finding.camera_height_m or 0.75 * settings.wearer_height_m
    heights_m = points[..., 2] - pose[2, 3] + camera_m
    crossings = pose[:3, 3] + (points - pose[:3, 3]) * (camera_m / (camera_m - np.minimum(heights_m, 0)))[..., None]
    cells = plan.sample(plan.cells, crossings)
    cells[(heights_m > settings.headroom_m) & (cells != Cell.STAIRS_UP)] = Cell.UNKNOWN
    cells[(heights_m > 0.3) & (cells == Cell.FREE)] = Cell.UNKNOWN
    cells[(heights_m < 0.05) & (cells == Cell.OBSTACLE)] = Cell.UNKNOWN
    ahead_m, left_m = np.moveaxis(((crossings - pose[:3, 3]) @ about_z(finding.heading_rad))[..., :2], -1, 0)
    in_way = (np.abs(left_m) < settings.way_width_m / 2) & (ahead_m > 0) & (ahead_m < settings.warning_range_m)
    light = np.clip(1.15 - depth_m / 7, 0.25, 1) * (depth_m > 0) * np.where(in_way & (cells != Cell.UNKNOWN), 1.25, 0.8)
    light *= 0.65 + 0.35 * _levelness(points)
    picture = (COLOURS[cells] * light[..., None]).clip(0, 255).astype(np.uint8)
    size = max(1, round(SIDE_PX * picture.shape[1] / picture.shape[0])), SIDE_PX
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST), np.uint8)


def _levelness(points: Array) -> Array:
    """From 0 on walls to 1 on floors and treads. Shading by it brings out the shape of things of one colour."""
    smooth = cv2.blur(points, (5, 5))
    down, across = (cv2.Sobel(smooth, -1, *order) for order in ((0, 1), (1, 0)))
    normals = np.cross(down, across)
    return np.abs(normals[..., 2]) / (np.linalg.norm(normals, axis=-1) + 1e-12)


def _plan_view(finding: Finding, around: Surroundings, settings: Settings) -> Picture:
    """From above, with the direction of travel up the page."""
    rows, columns = np.mgrid[:SIDE_PX, :SIDE_PX] * PLAN_M / SIDE_PX
    offsets = np.dstack([PLAN_M - BEHIND_M - rows, PLAN_M / 2 - columns]) @ about_z(-finding.heading_rad)[:2, :2]
    cells = around.plan.sample(around.plan.cells, finding.world_from_camera[:2, 3] + offsets)
    picture: Picture = np.where((cells == Cell.UNKNOWN)[..., None], np.uint8(70), COLOURS[cells])
    half_m = settings.way_width_m / 2
    cv2.rectangle(picture, _on_plan(0, half_m), _on_plan(settings.warning_range_m, -half_m), WHITE)
    cv2.circle(picture, _on_plan(0, 0), 6, WHITE, cv2.FILLED)
    label_row = SIDE_PX
    for hazard in finding.hazards:
        cv2.drawMarker(picture, _on_plan(hazard.distance_m, hazard.left_m), WHITE, cv2.MARKER_TILTED_CROSS, 12, 2)
        column, row = _on_plan(hazard.distance_m, -half_m - 0.05)
        label_row = min(row, label_row - 16)
        _write(picture, hazard.kind, (column, label_row), WHITE)
    return picture


def _on_plan(ahead_m: float, left_m: float) -> tuple[int, int]:
    return round((PLAN_M / 2 - left_m) * SIDE_PX / PLAN_M), round((PLAN_M - BEHIND_M - ahead_m) * SIDE_PX / PLAN_M)


def _write(picture: Picture, text: str, at: tuple[int, int], colour: tuple[int, int, int]) -> None:
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)

"""The hazard stage: posed depth images in; what is in the way, and a plan of the ground, out."""

import numpy as np

from device.geometry import Array, Transform
from device.grid import Cell, Grid
from device.hazards.floor_map import FloorMap
from device.hazards.ground import ground_of
from device.hazards.hazard import Hazard
from device.hazards.level import Level
from device.hazards.odometer import Odometer
from device.hazards.scan import scan_of
from device.hazards.surroundings import Surroundings, surroundings_of
from device.hazards.view import view_of
from device.hazards.voxels import VoxelMap
from device.hazards.way import Way, floor_known_along, hazards_in
from device.settings import Settings
from firmware_bridge.camera import DepthImage

KEPT_ABOVE_HEAD_M = 0.15


class HazardDetector:
    def __init__(self, settings: Settings, camera_height_m: float | None = None) -> None:
        """The camera's height above the floor is found from the images, unless it is given."""
        self._settings, self._level = settings, Level(settings, camera_height_m)
        self._odometer: Odometer | None = None
        self._floor, self._voxels = FloorMap(), VoxelMap(settings.headroom_m + KEPT_ABOVE_HEAD_M)
        self._surroundings = surroundings_of(self._floor, self._voxels.solid, settings.headroom_m)

    @property
    def surroundings(self) -> Surroundings:
        return self._surroundings

    @property
    def camera_above_floor_m(self) -> float | None:
        """At the last frame; None until a floor has been seen."""
        return -float(self._level.plane[2]) if self._level.found else None

    def update(self, t_ns: int, depth: DepthImage, odom_from_camera: Transform, is_mapped: bool = False) -> None:
        """`is_mapped`: a site has no drop anywhere in sight."""
        if not np.isfinite(odom_from_camera).all():  # the kernels index by position, unchecked
            return
        view, level = view_of(depth, odom_from_camera), self._level
        scan, plan = scan_of(view), self._surroundings.plan
        self._odometer = self._odometer or Odometer(t_ns, view.position)
        now = self._odometer.advance(t_ns, view.position)
        underfoot, drop_near = _cell_under(plan, view.position), len(self._surroundings.drops) > 0
        if afresh := level.update(scan, view.position, underfoot, drop_near, now):
            self._floor = FloorMap()
        ground = ground_of(scan, level.plane, level.noise_per_m)
        self._floor.roll_to(view.position)
        if level.found:
            self._floor.update(view, scan, ground, 0.0 if afresh else level.climbed_m, now, is_mapped)
        origin_m = self._floor.origin_m
        self._voxels.update(view, scan, ground, origin_m, level.climbed_m, level.found, now)
        self._surroundings = surroundings_of(self._floor, self._voxels.solid, self._settings.headroom_m)

    def hazards(self, position: Array, heading_rad: float, heading_error_rad: float = 0.0) -> list[Hazard]:
        """What lies in the way, nearest first. A doubtful heading narrows the way with distance."""
        return hazards_in(self._way(position, heading_rad, heading_error_rad), self._surroundings)

    def ground_plan(self) -> Grid:
        """The plan view in odom, at least 4 m round the wearer. Do not write to it."""
        return self._surroundings.plan

    def floor_known_m(self, position: Array, heading_rad: float) -> float:
        """How far ahead the floor is accounted for: the whole warning range if it is seen, or ends at a hazard."""
        return floor_known_along(self._way(position, heading_rad), self._surroundings.plan)

    def _way(self, position: Array, heading_rad: float, heading_error_rad: float = 0.0) -> Way:
        half_width_m, length_m = self._settings.way_width_m / 2, self._settings.warning_range_m
        return Way(np.asarray(position), heading_rad, half_width_m, length_m, heading_error_rad)


def _cell_under(plan: Grid, position: Array) -> Cell:
    i, j = plan.index(position).tolist()
    return Cell(plan.cells[i, j]) if 0 <= min(i, j) <= max(i, j) < len(plan.cells) else Cell.UNKNOWN

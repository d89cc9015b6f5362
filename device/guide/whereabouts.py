"""Where the wearer is on the site's plans, for as long as that is sure."""

import math

import numpy as np

from device.fusion.belief import Belief
from device.geometry import Array, Transform, apply, invert
from device.grid import Cell, Grid
from device.guide.terrain import Terrain
from device.guide.traces import Traces
from device.guide.wearer import Wearer, wearer_in
from device.odometry.motion import Motion, Ride
from device.site.model import CAMERA_HEIGHT_M, Floor, Site, floor_under

CARRIED_M = 2.0
AROUND_M = np.mgrid[-0.2:0.2:9j, -0.2:0.2:9j].reshape(2, -1).T
SOLID = (Cell.OBSTACLE, Cell.GLASS, Cell.STAIRS_UP)
ON_THE_FLOOR_M = 0.7  # wearers and mounts differ; any further, and they are on the stairs


class Whereabouts:
    def __init__(self, site: Site | None) -> None:
        self.site = site
        self.floor: Floor | None = None  # the last that was sure
        self.terrain: Terrain | None = None
        self.wearer: Wearer | None = None
        self.room: str | None = None  # by images alone while there is no `wearer`
        self.site_from_odom: Transform | None = None
        self.carries = 0  # how often the wearer has turned up elsewhere with no walk to explain it, as by a lift
        self.was_on_steps = self.is_between_floors = False  # when last sure
        self.traces = Traces()
        self.is_among_people = self.is_someone_passing = False
        self.people: list[Array] = []  # in the `odom` frame
        self._last_sure: Transform | None = None
        self._cuts = 0
        self._ride: Ride | None = None

    @property
    def is_on_the_floor(self) -> bool:
        """Sure, and on ground that the plan has as free: not on a flight of stairs."""
        if self.wearer is None or self.terrain is None or self.was_on_steps:
            return False
        return bool(self.terrain.as_mapped.clearance_at(self.wearer.position) > 0.25)

    def update(self, motion: Motion, belief: Belief | None) -> None:
        self.site_from_odom = self.wearer = None
        if motion.last_ride != self._ride:
            self.carries, self._ride, self._last_sure = self.carries + 1, motion.last_ride, None
        if not (belief and belief.sure and self.site and self.site.floors):
            return
        self.site_from_odom = belief.site_from_odom
        camera = apply(belief.site_from_odom, motion.position)
        jump_m = np.zeros(3) if self._last_sure is None else camera - apply(self._last_sure, motion.position)
        if abs(jump_m[2]) > CARRIED_M or (math.hypot(*jump_m) > CARRIED_M and motion.cuts != self._cuts):
            self.carries, self._cuts = self.carries + 1, motion.cuts
        self._last_sure, height_m = belief.site_from_odom, camera[2] - CAMERA_HEIGHT_M
        floor = floor_under(self.site.floors, camera[2])
        if floor is not self.floor:
            self.floor, self.terrain = floor, Terrain(floor.grid)
        self.wearer = wearer_in(motion, belief.site_from_odom)
        underfoot = floor.grid.sample(floor.grid.cells, self.wearer.position)
        self.is_between_floors = abs(height_m - floor.height_m) > ON_THE_FLOOR_M
        self.was_on_steps = self.is_between_floors or underfoot in (Cell.DROP, Cell.STAIRS_UP)

    def on_plan(self, motion: Motion) -> Wearer | None:
        return None if self.site_from_odom is None or self.is_between_floors else wearer_in(motion, self.site_from_odom)

    def observe(self, live: Grid, motion: Motion) -> None:
        if self.terrain and self.site_from_odom is not None and not self.was_on_steps:  # a landing seems a wall there
            gone = _moved(self.site_from_odom, self.traces.withdrawn()) if self.is_among_people else None
            self.terrain.observe(live, self.site_from_odom, wearer_in(motion, self.site_from_odom).position, gone)

    def forget_sightings(self) -> None:
        if self.terrain:
            self.terrain.forget()

    def doubt(self, spot: Array, reach_m: float) -> None:
        """Whatever was seen round this spot of the plan, and is not seen now, may have been someone who has left."""
        if self.terrain and self.site_from_odom is not None:
            self.terrain.doubt(spot, reach_m)
            self.traces.doubt(_moved(invert(self.site_from_odom), spot), reach_m)

    def has_someone_near(self, spot: Array, reach_m: float) -> bool:
        pose = self.site_from_odom
        return pose is not None and any(math.dist(_moved(pose, one), spot) < reach_m for one in self.people)

    def expects(self, point_in_odom: Array) -> bool:
        """Whether the site has something solid here."""
        if self.site_from_odom is None or self.terrain is None:
            return False
        point, plan = _moved(self.site_from_odom, point_in_odom), self.terrain.floor
        return bool(np.isin(plan.sample(plan.cells, point + AROUND_M), SOLID).any())


def _moved(pose: Transform, points: Array) -> Array:
    """From one plan view to another."""
    return points[..., :2] @ pose[:2, :2].T + pose[:2, 3]

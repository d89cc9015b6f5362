"""A recorded foot in a simulated hall, which is built around its surveyed footprints.

The camera and the body IMU are simulated, on a body that passes over each footprint while the real foot stands there.
"""

import cmath
import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from calibration.site_build.build import build_site
from device.geometry import Array, invert
from device.runner import InlineRunner
from device.settings import Mount, Settings
from device.site.model import Site
from firmware_bridge.readings import SECOND_NS, TICK_NS, FootImu, Tick
from workbench.simulator import furniture
from workbench.simulator.body import Body
from workbench.simulator.building import AGAINST_WALLS, Building, Lamp, make_building
from workbench.simulator.camera import Camera
from workbench.simulator.renderer import Renderer
from workbench.simulator.rig import Rig
from workbench.simulator.shapes import Box, Material, Rect, Thing
from workbench.simulator.survey import GLANCES_RAD, STEP_M, held, write_sequence

TICK_S = TICK_NS / SECOND_NS
MID_STANCE_S, LONGEST_STRIDE_S = 0.25, 1.3  # a footprint is timed at the end of its stance
BODY_LAG_S, SMOOTHING_S = 0.15, 0.35
MARGIN_M, CLEARANCE_M, FURNITURE_SPACING_M, LAMP_SPACING_M = 3.5, 1.0, 3.0, 4.0


class HallWalk:
    def __init__(self, foot: FootImu, footprints: Array, seed: int) -> None:
        """`footprints` are rows of t, x and y, on the foot's clock."""
        self._foot, self._rng = foot, np.random.default_rng(seed)
        self._places, self._headings_rad = _body_path(footprints)
        self._hall = _hall(self._places, self._rng)
        self._site = self._survey()

    def run(self, mount: Mount, fault: str = "", during_s: tuple[float, float] = (0, 0)) -> list[float]:
        """The error of the position at each tick, which is NaN while it is not sure."""
        rng, start, errors_m = self._rng, self._places[0], []
        lamps = tuple(replace(lamp, power=rng.uniform(0.4, 1.3)) for lamp in self._hall.lamps)
        body = Body(rng, mount, (start.real, start.imag, 0), self._headings_rad[0])
        rig = Rig(body, Camera(Renderer(replace(self._hall, lamps=lamps), []), rng), rng)
        runner = InlineRunner(self._site, Settings(mount=mount, hazard_alerts=False))
        for tick, (place, heading_rad) in enumerate(zip(self._places, self._headings_rad, strict=True), start=1):
            now_ns = tick * TICK_NS
            rig.fault = fault if during_s[0] <= tick * TICK_S < during_s[1] else ""
            body.follow(now_ns, (place.real, place.imag, 0), heading_rad)
            rows, foot = slice(*self._foot.times_ns.searchsorted([now_ns - TICK_NS, now_ns])), self._foot
            real = FootImu(foot.times_ns[rows], foot.accel_m_s2[rows], foot.gyro_rad_s[rows])
            simulated = [reading for reading in rig.readings(now_ns) if not isinstance(reading, FootImu)]
            for reading in (*([real] if len(real.times_ns) else []), *simulated, Tick(now_ns)):
                runner.feed(reading)
            truth = invert(self._site.source_from_site) @ rig.world_from_camera(now_ns)
            sure = runner.estimate if runner.estimate and runner.estimate.sure else None
            errors_m.append(math.dist(truth[:3, 3], sure.site_from_camera[:3, 3]) if sure else math.nan)
        return errors_m

    def _survey(self) -> Site:
        walked_m = np.cumsum(abs(np.diff(self._places, prepend=self._places[0])))
        ticks = walked_m.searchsorted(np.arange(0, walked_m[-1], STEP_M))
        headings_rad = self._headings_rad[ticks] + np.resize(GLANCES_RAD, len(ticks))
        stands = zip(self._places[ticks].real, self._places[ticks].imag, headings_rad, strict=True)
        poses = [held(stand, 0.0, self._rng) for stand in stands]
        with tempfile.TemporaryDirectory() as folder:
            write_sequence(Path(folder), Camera(Renderer(self._hall, []), self._rng), poses, self._rng)
            return build_site([Path(folder)], "hall")


def _body_path(footprints: Array) -> tuple[Array, Array]:
    """The body's place, as x + iy in the hall, and its heading, at each tick."""
    left_s = footprints[:, 0] - MID_STANCE_S
    reached_s = np.minimum(left_s, np.append(0, left_s[:-1] + LONGEST_STRIDE_S))
    prints = footprints[:, 1:3] - footprints[:, 1:3].min(axis=0) + MARGIN_M
    times_s = np.arange(TICK_S, footprints[-1, 0], TICK_S) + BODY_LAG_S
    corners = np.interp(times_s, np.column_stack([reached_s, left_s]).ravel(), (prints @ (1, 1j)).repeat(2))
    places = gaussian_filter1d(corners, SMOOTHING_S / TICK_S, mode="nearest")
    steps = np.gradient(places)
    moving = np.flatnonzero(abs(steps) > 0.2 * TICK_S)
    headings_rad = np.interp(np.arange(len(steps)), moving, np.unwrap(np.angle(steps[moving])))
    return places, gaussian_filter1d(headings_rad, SMOOTHING_S / TICK_S, mode="nearest")


def _hall(places: Array, rng: np.random.Generator) -> Building:
    """Plain walls, and bookcases, sofas and pillars with pictures wherever the walk leaves room."""
    inside = Rect(0, places.real.max() + MARGIN_M, 0, places.imag.max() + MARGIN_M)
    walls = [Box.over(side, 0, furniture.CEILING_M, Material("paint")) for side in inside.grown(0.3).without(inside)]
    ceiling = Box.over(inside, furniture.CEILING_M, furniture.CEILING_M + 0.1, Material("ceiling"))
    things = []
    for spot in _lattice(inside, FURNITURE_SPACING_M):
        spot += cmath.rect(0.6, rng.uniform(0, math.tau))
        thing = (*AGAINST_WALLS, _pillar, _pillar)[rng.integers(len(AGAINST_WALLS) + 2)](rng)
        if abs(places - spot).min() > CLEARANCE_M + thing.bounds.x1:
            things.append(thing.placed(spot.real, spot.imag, rng.uniform(0, math.tau)))
    lamps = tuple(Lamp(spot.real, spot.imag, 1.0) for spot in _lattice(inside, LAMP_SPACING_M))
    layout = replace(make_building(0).layout, outline=inside, corridors=(), rooms=())
    return Building(0, layout, ((inside, Material("tile")),), (), (*walls, ceiling), (), tuple(things), lamps)


def _pillar(rng: np.random.Generator) -> Thing:
    pictures = Box(0, 0, 0.62, 0.62, 1.0, 1.8, furniture.any_of("poster", rng, furniture.PICTURES))
    return Thing("pillar", (Box(0, 0, 0.6, 0.6, 0, furniture.CEILING_M, Material("paint")), pictures))


def _lattice(inside: Rect, spacing_m: float) -> list[complex]:
    along, across = (np.arange(spacing_m / 2, end_m, spacing_m) for end_m in (inside.x1, inside.y1))
    return [complex(x, y) for x in along for y in across]

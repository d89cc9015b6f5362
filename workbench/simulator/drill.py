"""A set walk down a corridor with nothing on its walls, which is the worst case for odometry."""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from device.geometry import Array, Transform, invert
from device.odometry.motion import Motion
from device.odometry.odometry import Odometry
from device.settings import Mount, Settings
from device.track.tracker import FootTracker
from firmware_bridge.readings import SECOND_NS, TICK_NS, BodyImu, CameraFrame, FootImu, Reading, Tick
from workbench.simulator.body import Body
from workbench.simulator.building import make_building
from workbench.simulator.camera import Camera
from workbench.simulator.imu import Imus
from workbench.simulator.renderer import Renderer
from workbench.simulator.shapes import Box, Material, Rect

CORRIDOR = Rect(-20, 50, -1.1, 1.1)
# Seconds, velocity in the body's axes (ahead + i left, in m/s) and turn in rad/s.
LEGS: tuple[tuple[float, complex, float], ...] = (
    (1, 0, 0),
    (20, 1.0, 0),
    (1.5, 0, 0),
    (1, 0.4j, 0),
    (1, 0, 0),
    (2, 0, -math.pi / 2),
    (2, 0, 0),
    (6, 0.6, 0),
)


@dataclass(frozen=True, slots=True)
class Drill:
    mount: Mount
    readings: list[Reading]
    truth: dict[int, tuple[Transform, float]]  # at each tick, `world_from_camera` and the body's heading

    def motions(self, arrives: Callable[[Reading], bool] = lambda _: True) -> list[Motion]:
        """What odometry says at each tick, when only some of the readings arrive."""
        odometry, foot, motions = Odometry(Settings(mount=self.mount)), FootTracker(), []
        for reading in filter(arrives, self.readings):
            match reading:
                case FootImu():
                    strides = foot.update(reading)
                    if foot.state:
                        odometry.add_foot(foot.state, strides)
                case BodyImu():
                    odometry.add_body(reading)
                case CameraFrame():
                    odometry.add_frame(reading)
                case Tick() if motion := odometry.at(reading.t_ns):
                    motions.append(motion)
        return motions

    def world_from_odom(self, motion: Motion) -> Transform:
        return self.truth[motion.t_ns][0] @ invert(motion.odom_from_camera)

    def slip_m(self, start: Motion, end: Motion) -> float:
        """The error of the displacement between two moments, seen from the first."""
        turn = self.world_from_odom(start)
        moved = complex(*(end.position - start.position)[:2]) * cmath.rect(1, self._yaw_rad(turn))
        return abs(moved - complex(*(self.truth[end.t_ns][0] - self.truth[start.t_ns][0])[:2, 3]))

    def veer_rad(self, start: Motion, end: Motion) -> float:
        return abs(self._yaw_rad(self.world_from_odom(end) @ invert(self.world_from_odom(start))))

    def heading_error_rad(self, motion: Motion) -> float:
        heading_rad = motion.heading_rad + self._yaw_rad(self.world_from_odom(motion))
        return abs(math.remainder(heading_rad - self.truth[motion.t_ns][1], math.tau))

    @staticmethod
    def _yaw_rad(turn: Array) -> float:
        return math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])


def walk_drill(mount: Mount, seed: int) -> Drill:
    """Stand for a second, walk 20 m, stop, step aside, turn about on the spot and walk back slowly."""
    rng = np.random.default_rng(seed)
    walls = tuple(Box.over(CORRIDOR._replace(y0=y, y1=y + 0.1), 0, 3, Material("paint")) for y in (-1.2, 1.1))
    floors = ((CORRIDOR, Material("tile")),)
    bare = replace(make_building(0), floors=floors, drops=(), scenery=walls, fixtures=(), movables=())
    body, camera = Body(rng, mount, (0, 0, 0), 0.0), Camera(Renderer(bare, []), rng)
    imus, drill = Imus(body, rng), Drill(mount, [], {})
    for tick, (place, heading_rad) in enumerate(scripted_path(), start=1):
        now_ns = tick * TICK_NS
        body.follow(now_ns, (place.real, place.imag, 0), heading_rad)
        drill.readings.extend(imus.readings(now_ns))
        if tick % 2 == 0:
            shot_ns = now_ns - int(rng.uniform(0.03, 0.09) * SECOND_NS)
            drill.readings.append(CameraFrame(shot_ns, None, camera.depth(body.world_from_camera(shot_ns))))
        drill.readings.append(Tick(now_ns))
        drill.truth[now_ns] = (body.world_from_camera(now_ns), body.heading_rad)
    return drill


def scripted_path() -> Iterator[tuple[complex, float]]:
    """The walker's place and heading at each tick."""
    place, heading_rad, step_s = 0j, 0.0, TICK_NS / SECOND_NS
    for lasts_s, velocity, turn_rad_s in LEGS:
        for _ in range(round(lasts_s / step_s)):
            place, heading_rad = place + velocity * cmath.rect(step_s, heading_rad), heading_rad + turn_rad_s * step_s
            yield place, heading_rad

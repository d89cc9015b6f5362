"""The sensors on a walker: what reaches the engine, late and unevenly, and the ways that they can break."""

import math
from dataclasses import replace

import numpy as np

from device.geometry import Transform
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, CameraFrame, FootImu, Reading
from workbench.simulator.body import Body
from workbench.simulator.camera import Camera
from workbench.simulator.core import STOREY_M
from workbench.simulator.imu import Imus

FRAME_NS = SECOND_NS // 10
FRAMES_TO_A_COLOUR = 3
SHUTTER_GAP_NS = 10_000_000
DROPPED_FRAME_SHARE = 0.01
LIGHT_LEFT = {"dark": 0.01, "camera-covered": 0.002}


class Rig:
    def __init__(self, body: Body, camera: Camera, rng: np.random.Generator) -> None:
        self._body, self._camera, self._rng, self._imus = body, camera, rng, Imus(body, rng)
        self.fault = ""
        self.world_from_start = np.eye(4)  # changed when the wearer is carried off without the IMUs feeling it
        self._frames, self._next_frame_ns = 0, FRAME_NS // 2
        self._in_transit: list[tuple[int, CameraFrame]] = []
        self._last_frame: CameraFrame | None = None

    def world_from_camera(self, t_ns: int) -> Transform:
        return self.world_from_start @ self._body.world_from_camera(t_ns)

    def readings(self, now_ns: int) -> list[Reading]:
        """What has arrived since the last call."""
        while self._next_frame_ns <= now_ns:
            if self._rng.random() > DROPPED_FRAME_SHARE:
                delay_ns = int(self._rng.uniform(0.03, 0.09) * SECOND_NS)
                self._in_transit.append((self._next_frame_ns + delay_ns, self._shoot(self._next_frame_ns)))
            self._next_frame_ns += FRAME_NS + int(self._rng.normal(0, 0.002) * SECOND_NS)
        arrived: list[Reading] = []
        for samples in self._imus.readings(now_ns):
            if isinstance(samples, FootImu) and self.fault == "pod-garbled":
                shape = samples.gyro_rad_s.shape
                arrived.append(
                    FootImu(samples.times_ns, self._rng.uniform(-157, 157, shape), self._rng.uniform(-35, 35, shape))
                )
            elif not (isinstance(samples, FootImu) and self.fault == "pod-lost"):
                arrived.append(samples)
        while self._in_transit and self._in_transit[0][0] <= now_ns:
            arrived.append(self._in_transit.pop(0)[1])
        return arrived

    def _drawn_from(self, t_ns: int) -> Transform:
        """The lift's car goes with the wearer, so between floors it is drawn at the nearest."""
        pose = self.world_from_camera(t_ns)
        pose[2, 3] -= math.remainder(self._body.lifted_m(t_ns), STOREY_M)
        return pose

    def _shoot(self, t_ns: int) -> CameraFrame:
        if self.fault == "camera-frozen" and self._last_frame:
            return replace(self._last_frame, t_ns=t_ns)
        stamp_ns = t_ns + int(self._rng.normal(0, 0.001) * SECOND_NS)
        pose, colour = self._drawn_from(t_ns), None
        if self._frames % FRAMES_TO_A_COLOUR == 0:
            earlier = self._drawn_from(t_ns - SHUTTER_GAP_NS)
            colour = self._camera.colour(pose, earlier, SHUTTER_GAP_NS / SECOND_NS, LIGHT_LEFT.get(self.fault, 1.0))
        depth = self._camera.depth(pose)
        if self.fault == "camera-covered":
            depth = DepthImage(depth.intrinsics, np.zeros_like(depth.millimetres))
        self._frames += 1
        self._last_frame = CameraFrame(stamp_ns, colour, depth)
        return self._last_frame

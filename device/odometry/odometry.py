"""The wearer's smooth relative motion, from whichever of the foot, the body IMU and the depth image are working."""

import math

import numpy as np

from device.geometry import GRAVITY_M_S2, Array, rigid
from device.odometry.easing import Easing
from device.odometry.filter import GYRO_BIAS, POSITION, VELOCITY, Filter, facing_rad
from device.odometry.footing import Footing
from device.odometry.heading import Heading
from device.odometry.inertial import Samples
from device.odometry.level import USUAL_UP, find_up
from device.odometry.lift import HEIGHT, Lift
from device.odometry.motion import Motion
from device.odometry.pace import hold_still, is_still, keep_pace
from device.odometry.sight import UNKNOWN_TILT_RAD, Sight
from device.odometry.steering import Steering
from device.odometry.surfels import Surfels, surfels_of
from device.settings import Settings
from device.track.stride import FootState, Stride
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame

LAG_NS, LONGEST_LAG_NS = 250_000_000, 800_000_000  # the filter stays back, so that a late frame still finds it waiting
STEP_NS = 100_000_000
FRAME_DUE_NS = 1_500_000_000
LEVELLING_NS = 200_000_000
PATIENCE_NS = 400_000_000  # for a better source of up
# Errors that last, which the filter takes for noise: of scale, for each metre, and of the gyroscope's bias.
SCALE_M2_PER_M, BIAS_LASTS_S = 1e-3, 15.0
FOOTLESS_DISTRUST = 2.0  # so does the error of a speed that is guessed from the body's bounce


class Odometry:
    def __init__(self, settings: Settings) -> None:
        self._samples, self._sight, self._footing, self._lift = Samples(), Sight(), Footing(), Lift()
        self._mount, self._easing, self._steering = settings.mount, Easing(), Steering(settings.mount)
        self._heading: Heading | None = None
        self._filter: Filter | None = None
        self._first_ns: int | None = None
        self._depth: DepthImage | None = None
        self._settled_ns = self._framed_ns = 0
        self._lag_ns = LAG_NS

    def add_body(self, samples: BodyImu) -> None:
        self._samples.add(samples)

    def add_foot(self, state: FootState, strides: list[Stride]) -> None:
        self._footing.add(state, strides)

    def add_frame(self, frame: CameraFrame) -> Motion | None:
        """The motion at the frame's own stamp; None if up is not yet known, or the frame came later than any before."""
        seen = self._surfels(frame.depth)
        filter_ = self._filter or self._start(frame.t_ns, seen)
        if filter_ is None:
            return None
        if frame.t_ns < filter_.t_ns:
            if frame.t_ns > self._framed_ns:  # a slow camera, rather than a frame from before the start
                self._lag_ns = min(self._lag_ns + STEP_NS, LONGEST_LAG_NS)
            return None
        self._advance(filter_, frame.t_ns)
        self._framed_ns = frame.t_ns
        if seen is not None:
            self._easing.add(self._sight.add(filter_, seen))
        self._take_steps(filter_, may_settle=True)
        return self._motion(filter_, frame.t_ns, filter_.state, filter_.rotation)

    def at(self, now_ns: int) -> Motion | None:
        """The freshest motion. Call it on every tick."""
        filter_ = self._filter or self._start(now_ns, None)
        if filter_ is None:
            return None
        if now_ns - filter_.t_ns >= self._lag_ns + STEP_NS:
            self._advance(filter_, now_ns - self._lag_ns)
            # Doubt that the next frame may remove is not yet drift.
            self._take_steps(filter_, may_settle=filter_.inertial or now_ns - self._framed_ns > FRAME_DUE_NS)
        state, rotation = filter_.ahead(max(now_ns, filter_.t_ns), self._samples)
        return self._motion(filter_, now_ns, state, rotation)

    def _surfels(self, depth: DepthImage | None) -> Surfels | None:
        """A frozen camera repeats its image exactly, and would say that the wearer has stopped."""
        if depth is None or (self._depth and np.array_equal(depth.millimetres, self._depth.millimetres)):
            return None
        self._depth = depth
        return surfels_of(depth)

    def _start(self, t_ns: int, seen: Surfels | None) -> Filter | None:
        """Up comes from the IMU, or else from level surfaces; with the foot alone, the camera is assumed."""
        self._first_ns = t_ns if self._first_ns is None else self._first_ns
        waited_ns = t_ns - self._first_ns
        if (felt := self._felt_up(t_ns)) is not None:
            still = is_still(self._samples, t_ns)
            self._filter = Filter(t_ns, felt, 0.03 if still else 0.12, 0.1 if still else 0.8)
            self._filter.inertial = True
        elif seen is not None and waited_ns >= PATIENCE_NS and (up := find_up(seen)) is not None:
            self._filter = Filter(t_ns, up, 0.05, 0.5)
        elif waited_ns >= 2 * PATIENCE_NS and self._footing.present(t_ns):
            self._filter = Filter(t_ns, USUAL_UP, 2 * UNKNOWN_TILT_RAD, 0.5)
        self._settled_ns = self._framed_ns = t_ns
        return self._filter

    def _felt_up(self, t_ns: int) -> Array | None:
        recent = self._samples.between(t_ns - LEVELLING_NS, t_ns)
        if len(recent) < 4 or not self._samples.cover(t_ns - LEVELLING_NS, t_ns):
            return None
        force = recent[:, :3].mean(axis=0)
        return force / math.hypot(*force) if math.hypot(*force) > GRAVITY_M_S2 / 2 else None

    def _advance(self, filter_: Filter, t_ns: int) -> None:
        if t_ns <= filter_.t_ns:
            return
        span_s, was_inertial = (t_ns - filter_.t_ns) / SECOND_NS, filter_.inertial
        height_m = filter_.state[HEIGHT]
        filter_.advance(t_ns, self._samples)
        self._lift.update(filter_, self._samples, span_s, height_m, self._footing.walking(t_ns))
        returned = filter_.inertial and not was_inertial and filter_.tilt_sigma_rad > UNKNOWN_TILT_RAD
        if returned and (up := self._felt_up(t_ns)) is not None:
            filter_.level(up, 0.12)
            self._sight.forget()
        self._steering.update(filter_, self._footing, span_s, needed=not filter_.inertial and self._blind(t_ns))

    def _take_steps(self, filter_: Filter, may_settle: bool) -> None:
        t_ns, before = filter_.t_ns, filter_.state[POSITION].copy()
        self._footing.correct(filter_)
        if may_settle and t_ns - self._settled_ns >= SECOND_NS // 2:
            self._settle(filter_, (t_ns - self._settled_ns) / SECOND_NS)
            self._settled_ns = t_ns
        self._easing.add(filter_.state[POSITION] - before)

    def _blind(self, t_ns: int) -> bool:
        return self._sight.aligned_ns is None or t_ns - self._sight.aligned_ns > 3 * STEP_NS

    def _settle(self, filter_: Filter, span_s: float) -> None:
        """Twice a second: what standing and walking say about speed, and the accounts of drift."""
        t_ns, speed_m_s = filter_.t_ns, math.hypot(*filter_.state[VELOCITY])
        if filter_.inertial and is_still(self._samples, t_ns):
            hold_still(filter_, self._samples, learn_bias=self._blind(t_ns))
        elif self._footing.standing(t_ns):
            filter_.observe(VELOCITY, 0.0, 0.5 if filter_.inertial else 0.15)  # the other foot may have set off
        elif filter_.inertial and self._heading:
            keep_pace(filter_, self._samples, self._heading.heading_rad, only_learn=self._footing.present(t_ns))
        if self._blind(t_ns):
            filter_.observe(VELOCITY, 0.0, (5.0, 5.0, 0.25))  # whatever else, the wearer is on foot
            filter_.drift_m2 += span_s * (not filter_.inertial and not self._footing.present(t_ns))
        up = filter_.rotation[2]
        filter_.drift_rad2 += (
            filter_.inertial * up @ filter_.covariance[GYRO_BIAS, GYRO_BIAS] @ up * BIAS_LASTS_S * span_s
        )
        filter_.drift_m2 += SCALE_M2_PER_M * speed_m_s * span_s
        filter_.settle(1.0 if self._footing.present(t_ns) else FOOTLESS_DISTRUST)

    def _motion(self, filter_: Filter, t_ns: int, state: Array, rotation: Array) -> Motion:
        camera_rad, velocity = facing_rad(rotation), complex(*state[VELOCITY][:2])
        heading = self._heading = self._heading or Heading(self._mount, t_ns, camera_rad)
        heading.update(t_ns, camera_rad, velocity, filter_.velocity_sigma_m_s, self._footing)
        return Motion(
            t_ns,
            rigid(rotation, state[POSITION] - self._easing.owed(t_ns)),
            heading.heading_rad,
            heading.speed_m_s,
            float(filter_.drift_m2),
            float(filter_.drift_rad2),
            filter_.tilt_sigma_rad,
            self._sight.cuts,
            heading.sigma_rad,
            filter_.inertial,
            self._lift.riding,
            self._lift.last_ride,
        )

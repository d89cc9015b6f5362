"""A device with planted errors, in the hands of a technician who does roughly what is said. Time is simulated.

`python -m tests.calibration.sensors.scripted 20` calibrates 20 such devices, and prints how far off each result is.
"""

import math
import sys
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.sensors import board
from calibration.sensors.procedure import Procedure
from device.calibration import load_calibration
from device.daemon.config import Config
from device.geometry import GRAVITY_M_S2
from firmware_bridge.camera import ColourImage, Intrinsics
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu
from tests.foot_walks import Step, walk

SIDES = ("left", "centre", "right")
WIDTH, HEIGHT, GRID_PX = 640, 480, 8
FRAME_S, SAMPLE_S, BATCH = 0.3, 0.005, 20
BOARD_M = np.array([*board.SQUARES, 0]) * board.SQUARE_MM / 1000
UP = np.array([0.0, -1.0, 0.0])  # the world has the board's axes: x right, y down, z into the wall
WRIST_M = np.array([0.0, 0.05, -0.06])  # from the camera
TEXELS_PER_M = 2000
BLANK = cv2.imencode(".jpg", np.full((HEIGHT, WIDTH), 120, np.uint8))[1].tobytes()


@cache
def printed():
    """The very page that is printed, with a printer's grey black."""
    return 30 + 0.75 * np.asarray(board.page().reduce(1000 * board.PIXELS_PER_MM // TEXELS_PER_M), np.float32)


class Chip:
    def __init__(self, rng):
        self.rng = rng
        self.scale, self.bias_m_s2 = 1 + rng.uniform(-0.03, 0.03, 3), rng.uniform(-0.5, 0.5, 3)
        self.bias_deg_s = rng.uniform(-3, 3, 3)
        self.gyro_response = np.diag(1 + rng.normal(0, 0.01, 3)) + rng.normal(0, 0.003, (3, 3))
        self._cross_axis = np.eye(3) + rng.normal(0, 0.002, (3, 3)) * (1 - np.eye(3))
        self._noise = rng.uniform(0.015, 0.045), rng.uniform(0.0015, 0.004)

    def measure(self, force, rate):
        force = force @ self._cross_axis * self.scale + self.bias_m_s2
        rate = rate @ self.gyro_response + np.radians(self.bias_deg_s)
        return self.rng.normal(force, self._noise[0]), self.rng.normal(rate, self._noise[1])


class Camera:
    """Distortion, a rolling shutter, motion blur, soft focus, uneven light, noise and JPEG, on a board that bows."""

    def __init__(self, rng):
        self.rng, focal = rng, rng.uniform(380, 560)
        self.stated = Intrinsics(WIDTH, HEIGHT, *[focal * rng.uniform(0.92, 1.08)] * 2, 319.5, 239.5)
        distortion = (rng.uniform(-0.15, 0.1), rng.uniform(0, 0.04), *rng.normal(0, 0.001, 2), 0)
        centre = rng.normal((319.5, 239.5), 6)
        self.optics = Intrinsics(WIDTH, HEIGHT, focal, focal * rng.normal(1, 0.002), *centre, distortion)
        self.delay_s, self.readout_s = rng.uniform(-0.03, 0.08), rng.uniform(0, 0.03)
        self.exposure_s, self.focus_px, self.bow_m = (
            rng.uniform(0.005, 0.015),
            rng.uniform(0.5, 0.9),
            rng.normal(0, 5e-4, 2),
        )
        # One node beyond each edge, so that cv2.resize interpolates everywhere.
        rows, columns = (np.mgrid[-1 : HEIGHT // GRID_PX + 1, -1 : WIDTH // GRID_PX + 1] + 0.5) * GRID_PX - 0.5
        self._rows = rows[:, 0] / HEIGHT - 0.5
        pixels = np.dstack([columns, rows]).reshape(-1, 1, 2)
        flat = cv2.undistortPoints(pixels, self.optics.matrix, np.array(distortion), criteria=(1, 30, 0))
        self._rays = np.dstack([flat.reshape(*rows.shape, 2), np.ones_like(rows)])
        self._light = cv2.resize(rng.uniform(0.6, 1.05, (3, 3)).astype(np.float32), (WIDTH, HEIGHT))
        self._grain = rng.normal(0, 3, (2 * HEIGHT, WIDTH)).astype(np.float32)

    def picture(self, poses, t_s):
        pixels = np.zeros((HEIGHT, WIDTH), np.float32)
        for share in (-1 / 3, 0, 1 / 3):
            turns, places = poses(t_s + self._rows * self.readout_s + share * self.exposure_s)
            rays, places, depth_m = self._rays @ turns.as_matrix().transpose(0, 2, 1), places[:, None], 0
            for _ in range(2):
                hits = (
                    places[..., :2]
                    + rays[..., :2] * ((depth_m - places[..., 2]) / np.maximum(rays[..., 2], 0.05))[..., None]
                )
                depth_m = np.minimum((2 * hits / BOARD_M[:2] - 1) ** 2, 2) @ self.bow_m
            texels = (hits + (np.array(board.PAGE_MM) / 1000 - BOARD_M[:2]) / 2) * TEXELS_PER_M - 0.5
            dense = cv2.resize(texels.astype(np.float32), None, fx=GRID_PX, fy=GRID_PX)[
                GRID_PX:-GRID_PX, GRID_PX:-GRID_PX
            ]
            pixels += cv2.remap(printed(), dense, None, cv2.INTER_LINEAR, borderValue=140) / 3
        grain = self._grain[self.rng.integers(HEIGHT) :][:HEIGHT]
        pixels = cv2.GaussianBlur(pixels, (0, 0), self.focus_px) * self._light + grain
        return cv2.imencode(".jpg", pixels.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 90))[1].tobytes()


class Technician:
    """A `Rig`. It knows the procedure only by what it hears."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.camera, self.chips = Camera(rng), {"camera": Chip(rng), "foot sensor": Chip(rng)}
        self.camera_from_imu = Rotation.from_rotvec(rng.normal(0, 4, 3), degrees=True)
        self.height_cm, self.stride_m = int(rng.integers(150, 195)), rng.uniform(0.9, 1.45)
        self.felt_at = dict(zip(SIDES, rng.permutation(SIDES).tolist(), strict=True))
        self.faintest = {side: rng.uniform(0.25, 0.68) for side in SIDES}
        self.heard, self.shares, self.t_s = [], [], 100.0
        self.holds_it = self.sees_board = False
        self._was = self._goal = (Rotation.identity(), np.zeros(3))
        self._moved_s, self._aim, self._sides, self._swing = 0.0, None, [], np.zeros(3)
        self._tremor = rng.uniform(0.3, 6, (8, 6)), rng.uniform(0, math.tau, (8, 6))
        self._felt, self._walk, self.tips_it = "none", None, False

    def say(self, text):
        self.heard.append(text)
        self.t_s += 0.06 * len(text)
        self.tips_it = "Tip it from" in text
        if "firm table" in text or "on any side" in text:
            self.holds_it = self.sees_board = False
            self._sides = [sign * axis for axis in np.eye(3) for sign in (1, -1)]
            self.rng.shuffle(self._sides)
            self._rest(self._sides.pop())
        elif "Now rest it" in text:
            self._rest(self._sides.pop())
        elif "corner pointing down" in text:
            self._rest(np.ones(3))
        elif "printed board" in text:
            self.holds_it = self.sees_board = True
            self._swing = np.zeros(3)
        elif "aim" in text.lower() or "top edge" in text:
            self._aim = text
            self._point()
        elif "Move a little" in text:
            self._point()
        elif "Stand still" in text:
            self._walk = [None]
        elif "Walk twenty" in text:
            lengths_m = [self.stride_m / 2, *self.rng.normal(self.stride_m, 0.03, 9), self.stride_m / 2]
            self.stride_m = np.median(lengths_m[1:-1])
            steps = [Step(forward_m=length_m) for length_m in lengths_m]
            self._walk[0] = walk(steps, gyro_bias_deg_s=0, accel_scale=1)[0]

    def ask(self, question):
        self.say(question)
        if "try again" in question:
            return "s"
        answers = {"Press Enter": "", "How tall": str(self.height_cm), "Is that right": "y", "Left, centre": self._felt}
        return next(answer for words, answer in answers.items() if words in question)

    def show(self, share):
        self.shares.append(share)

    def buzz(self, pulses):
        side = self.felt_at[pulses[0].motor]
        self._felt = side if pulses[0].strength >= self.faintest[side] else "none"

    def readings(self, unit):
        chip, frame_s = self.chips[unit], 0.0
        while True:
            if self._aim and self.holds_it and not self._swing.any() and self.t_s > self._moved_s + 2.7:
                self._point()
            if self.tips_it and self.t_s > self._moved_s + 2.2:
                self._rest(np.eye(3)[self.rng.integers(3)] * self.rng.choice((-1, 1)))
            times_s = self.t_s + SAMPLE_S * np.arange(BATCH)
            self.t_s += BATCH * SAMPLE_S
            stamps_ns = ((times_s + self.rng.normal(0, 1e-4, BATCH)) * SECOND_NS).astype(np.int64)
            if unit == "foot sensor":
                yield FootImu(stamps_ns, *chip.measure(*(self._stepping() if self._walk else self._motion(times_s))))
                continue
            yield BodyImu(stamps_ns, *chip.measure(*map(self.camera_from_imu.inv().apply, self._motion(times_s))))
            if (t_s := times_s[0]) >= frame_s:
                frame_s, stamp_s = t_s + FRAME_S - SAMPLE_S, t_s + self.camera.delay_s + self.rng.normal(0, 0.001)
                encoded = self.camera.picture(self.poses, t_s) if self.sees_board else BLANK
                yield CameraFrame(round(stamp_s * SECOND_NS), ColourImage(self.camera.stated, encoded), None)

    def poses(self, times_s):
        """The camera's turn and place in the world."""
        share = np.clip((times_s - self._moved_s) / 0.9, 0, 1)[:, None]
        share = share**3 * (10 - 15 * share + 6 * share**2)
        (turn, place), (goal_turn, goal_place) = self._was, self._goal
        rates_hz, phases = self._tremor
        shake = self.holds_it * (np.sin(math.tau * rates_hz * times_s[:, None, None] + phases) / rates_hz).sum(axis=1)
        swing = np.sin(3.0 * times_s + 0.5 * np.sin(0.9 * times_s))[:, None] * self._swing
        turns = turn * Rotation.from_rotvec(share * (turn.inv() * goal_turn).as_rotvec())
        wrists = place + share * (goal_place - place) + turns.apply(WRIST_M)
        wrists += shake[:, 3:] * (3e-4 + 3e-3 * np.linalg.norm(self._swing))
        turns = turns * Rotation.from_rotvec(swing + shake[:, :3] * 1.2e-3)
        return turns, wrists - turns.apply(WRIST_M)

    def _motion(self, times_s):
        turns, places = self.poses(np.concatenate([times_s[:1] - SAMPLE_S, times_s, times_s[-1:] + SAMPLE_S]))
        force = turns[1:-1].inv().apply(np.diff(places, 2, axis=0) / SAMPLE_S**2 + GRAVITY_M_S2 * UP)
        return force, (turns[:-2].inv() * turns[2:]).as_rotvec() / (2 * SAMPLE_S)

    def _stepping(self):
        (ahead,) = self._walk
        if ahead is None or len(ahead.times_ns) < BATCH:
            return np.tile((0, 0, GRAVITY_M_S2), (BATCH, 1)), np.zeros((BATCH, 3))
        self._walk[0] = FootImu(ahead.times_ns[BATCH:], ahead.accel_m_s2[BATCH:], ahead.gyro_rad_s[BATCH:])
        return ahead.accel_m_s2[:BATCH], ahead.gyro_rad_s[:BATCH]

    def _move(self, turn, place):
        self._was, self._goal, self._moved_s = self._goal, (turn, place), self.t_s

    def _rest(self, axis):
        self._walk, self._swing = None, np.zeros(3)
        self._move(Rotation.align_vectors(UP, axis + self.rng.normal(0, 0.06, 3))[0], np.zeros(3))

    def _point(self):
        rng, said = self.rng, self._aim
        stances = {"to the left": (-1, 0), "to the right": (1, 0), "Move up": (0, -1), "Move down": (0, 1)}
        corners = {"bottom right": (1, 1), "bottom left": (-1, 1), "top left": (-1, -1), "top right": (1, -1)}
        swings = {"left edge": (0, 1, 0), "top edge": (0.7, 0, 0), "steering wheel": (0, 0, 1)}
        stance, corner = (
            np.array([*next((way for words, way in ways.items() if words in said), (0, 0)), 0])
            for ways in (stances, corners)
        )
        swing = next((axis for words, axis in swings.items() if words in said), (0, 0, 0))
        self._swing = (swing + rng.normal(0, 0.1, 3) * any(swing)) * rng.uniform(0.25, 0.4)
        away = stance * math.tan(math.radians(rng.uniform(22, 42))) + (*rng.normal(0, 0.1, 2), -1)
        place = BOARD_M / 2 + away / np.linalg.norm(away) * rng.uniform(0.26, 0.38)
        target = BOARD_M / 2 * (1 + corner * rng.uniform(0.6, 1.1, 3)) + rng.normal(0, 0.015, 3)
        turn = Rotation.align_vectors([target - place, UP + rng.normal(0, 0.08, 3)], [(0, 0, 1), UP], [np.inf, 1])[0]
        self._move(turn, place)

    def errors(self, found):
        """How far a calibration is from what was planted."""
        chips, truth = (self.chips["camera"], self.chips["foot sensor"]), self.camera.optics
        gyros, accels = (found.body_gyro, found.foot_gyro), (found.body_accel, found.foot_accel)
        turn = Rotation.from_rotvec(found.mounting.camera_from_imu_deg, degrees=True)
        return {
            "gyro bias, deg/s": max(math.dist(g.bias_deg_s, c.bias_deg_s) for g, c in zip(gyros, chips, strict=True)),
            "accel scale, %": 100 * max(np.abs(a.scale - c.scale).max() for a, c in zip(accels, chips, strict=True)),
            "foot gain, %": 100 * np.abs(found.foot_gain.scale - np.diag(chips[1].gyro_response)).max(),
            "focal length, %": 100 * max(abs(found.optics.fx / truth.fx - 1), abs(found.optics.fy / truth.fy - 1)),
            "mounting, deg": math.degrees((turn * self.camera_from_imu.inv()).magnitude()),
            "time offset, ms": abs(found.mounting.camera_delay_ms - 1000 * self.camera.delay_s),
            "stride, %": 100 * abs(found.wearer.stride_m / self.stride_m - 1),
        }


def main(count, first=0):
    table = []
    for seed in range(first, first + count):
        technician, config = Technician(seed), Config()
        with tempfile.TemporaryDirectory() as folder:
            if Procedure(technician, Path(folder), config).run():
                print(seed, "refused:", *(text for text in technician.heard if text.startswith("To do")))
                continue
            table.append(errors := technician.errors(load_calibration(Path(folder), config.hardware)))
        print(seed, *(f"{name} {error:.3f};" for name, error in errors.items()), f"{technician.t_s - 100:.0f} s")
    for name in table[0] if table else ():
        errors = [row[name] for row in table]
        print(f"{name:18} median {np.median(errors):.3f}, worst {max(errors):.3f} of {len(table)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

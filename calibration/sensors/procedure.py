"""The steps in order. Each good result is saved at once, so a run carries on from where the last one ended."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from calibration.sensors.gain import measure_gain
from calibration.sensors.inertial import measure_accel, measure_gyro
from calibration.sensors.lens import measure_lens
from calibration.sensors.motors import measure_motors
from calibration.sensors.mounting import measure_mounting
from calibration.sensors.rig import PoorResultError, Rig, choose, timed
from calibration.sensors.wearer import measure_wearer
from device.calibration import FILE_NAME, fitted, load_calibration, save_calibration, wiring_of
from device.daemon.config import Config
from firmware_bridge.calibrated import Calibration
from firmware_bridge.driver import HardwareError
from firmware_bridge.errors import InputError
from firmware_bridge.readings import CameraFrame

AT_THE_BOARD = "Hold the camera upright, about 30 centimetres from the printed board, which hangs flat in good light."
SIX_SIDES = "It will rest on each of its six sides. Have a book or a box at hand, to prop it."


@dataclass(frozen=True, slots=True)
class Step:
    field: str  # of Calibration
    title: str
    preparation: str
    measure: Callable[[Rig, Any, Config], tuple[Any, str]]  # the result, and what to say of it
    uses_camera: bool = False
    needs: tuple[str, ...] = ()


STEPS = {
    "gyro": Step(
        "body_gyro",
        "the camera's gyroscope",
        "Lay the camera on a firm table.",
        lambda rig, *_: measure_gyro(rig, "camera"),
        uses_camera=True,
    ),
    "accel": Step(
        "body_accel", "the camera's accelerometer", SIX_SIDES, lambda rig, *_: measure_accel(rig, "camera"), True
    ),
    "lens": Step(
        "optics", "the lens", AT_THE_BOARD, lambda rig, known, _: measure_lens(rig, known.makers_optics), True
    ),
    "mounting": Step(
        "mounting",
        "the camera's mounting",
        AT_THE_BOARD,
        lambda rig, known, _: measure_mounting(rig, known.optics, known.body_gyro),
        uses_camera=True,
        needs=("gyro", "lens"),
    ),
    "foot-gyro": Step(
        "foot_gyro",
        "the foot sensor's gyroscope",
        "Lay the foot sensor on a firm table.",
        lambda rig, *_: measure_gyro(rig, "foot sensor"),
    ),
    "foot-accel": Step(
        "foot_accel", "the foot sensor's accelerometer", SIX_SIDES, lambda rig, *_: measure_accel(rig, "foot sensor")
    ),
    "foot-gain": Step(
        "foot_gain",
        "the foot sensor's turns",
        "Lay the foot sensor on a firm table.",
        lambda rig, known, _: measure_gain(rig, known),
        needs=("foot-gyro", "foot-accel"),
    ),
    "wearer": Step(
        "wearer",
        "the wearer's height and stride",
        "Put the device on the wearer, on a clear, level floor. It gives no warnings now, so walk with them.",
        lambda rig, known, config: measure_wearer(rig, known, config.wearer),
        needs=("foot-gain",),
    ),
    "motors": Step(
        "motors",
        "the motors",
        "The wearer has the motors on, over their usual clothes, and says on which of their own sides each buzz is.",
        lambda rig, *_: measure_motors(rig),
    ),
}


def missing(known: Calibration, config: Config) -> list[str]:
    if known.wearer and fitted(config.wearer, known).wearer_height_m != known.wearer.height_m:
        known = replace(known, wearer=None)  # the settings have since been given another height
    return [name for name, step in STEPS.items() if getattr(known, step.field) is None]


def summary(state: Path, config: Config) -> str:
    if lacking := missing(load_calibration(state, config.hardware), config):
        raise InputError(f"not measured yet: {', '.join(lacking)}; run `make calibrate`")
    return "every step is good"


class Procedure:
    def __init__(self, rig: Rig, state: Path, config: Config) -> None:
        self._rig, self._state, self._config, self._knows_camera = rig, state, config, False
        self._unusable: Path | None = None
        try:
            self._known = load_calibration(state, config.hardware)
        except InputError as error:
            rig.say(f"The stored calibration cannot be used, so every step is needed. {str(error).rpartition(';')[0]}.")
            self._known, self._unusable = Calibration(wiring_of(config.hardware)), state / FILE_NAME

    def run(self, wanted: Sequence[str] = ()) -> list[str]:
        """The named steps, or else those with no good result yet. Gives the names of those still to do."""
        rig, problems = self._rig, {}
        if self._known.makers_optics and not wanted:
            try:
                self._recognise_camera()
            except (HardwareError, PoorResultError) as error:
                rig.say(f"I cannot tell whether this is the camera that was calibrated. {error}")
        names = [name for name in STEPS if name in (wanted or missing(self._known, self._config))]
        for number, name in enumerate(names, 1):
            rig.say(f"Step {number} of {len(names)}: {STEPS[name].title}.")
            if problem := self._lead(STEPS[name]):
                problems[name] = problem
        lacking = missing(self._known, self._config)
        left = [name for name in STEPS if name in problems or name in lacking]
        if not left:
            rig.say("The calibration is complete, and good enough to use.")
            return left
        rig.say(
            "The calibration is not complete." if lacking else "The calibration is usable, but not all of it is new."
        )
        for name in left:
            kept = "" if name in lacking else " Its last good result stays."
            rig.say(f"To do: {STEPS[name].title}. {problems.get(name, 'It has not been measured.')}{kept}")
        return left

    def _lead(self, step: Step) -> str:
        """Until it is good or is skipped. Gives what is wrong, if anything."""
        rig, problem, question = self._rig, "It was skipped.", f"{step.preparation} Press Enter to start, or S to skip."
        while choose(rig, question, ("", "skip")) != "skip":
            try:
                if step.uses_camera and not self._knows_camera:
                    self._recognise_camera()
                if first := [STEPS[name].title for name in step.needs if name in missing(self._known, self._config)]:
                    rig.say(problem := f"First calibrate {' and '.join(first)}.")
                    break
                result, found = step.measure(rig, self._known, self._config)
            except (HardwareError, PoorResultError) as error:
                problem = f"{str(error).rstrip('.')}."
                question = f"That is not good enough. {problem} Press Enter to try again, or S to skip."
            else:
                self._keep(replace(self._known, **{step.field: result}))
                rig.say(f"That is good, and saved. {found}")
                return ""
        return problem

    def _keep(self, calibration: Calibration) -> None:
        if self._unusable:
            with suppress(OSError):  # it may be unreadable
                shutil.copyfile(self._unusable, self._unusable.with_suffix(".unusable"))
        save_calibration(self._state, calibration)
        self._known, self._unusable = calibration, None

    def _recognise_camera(self) -> None:
        for _, frame in timed(self._rig, "camera", 5):
            if isinstance(frame, CameraFrame) and frame.colour:
                if not self._known.is_of_camera(frame.colour.intrinsics):
                    self._rig.say("This is not the camera that was calibrated, so its four steps are needed again.")
                    self._known = self._known.without_camera()
                self._known, self._knows_camera = replace(self._known, makers_optics=frame.colour.intrinsics), True
                return
        raise PoorResultError("The camera gives no pictures. Run make doctor.")

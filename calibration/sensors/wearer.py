"""The wearer's height, which is typed, and stride, which the foot pod measures."""

import re

import numpy as np

from calibration.sensors.rig import PoorResultError, Rig, choose, timed
from device.settings import Settings
from device.track.stride import Stride
from device.track.tracker import FootTracker
from firmware_bridge.calibrated import Calibration, Corrector, Wearer
from firmware_bridge.readings import SECOND_NS

HEIGHTS_M, STRIDES_M = (0.9, 2.4), (0.4, 2.4)
METRES_PER_INCH = 0.0254
WANTED_STRIDES, PATIENCE_S, STOPPED_S = 8, 90.0, 4.0
SHORTEST_STRIDE_M, MOST_TURN_RAD, MOST_MISFIT = 0.3, 0.4, 0.45
MOST_SPREAD = 0.15
STRIDE_SHARES_OF_HEIGHT = (0.25, 1.05)  # about 0.8 is usual, and someone who cannot see the way may take far less


def height_m_in(text: str) -> float | None:
    """172, 172 cm, 1.72 m, 1,72, 5'8" or 5 ft 8. A bare 5.8 or 68 could be several things, and is none."""
    text, height_m = text.strip().lower(), 0.0
    if imperial := re.fullmatch(
        r"(\d)\s*(?:['\u2019]|ft|feet|foot)\s*(?:(1[01]|\d)\s*(?:[\"\u201d]|in|inch|inches)?)?", text
    ):
        height_m = (12 * int(imperial[1]) + int(imperial[2] or 0)) * METRES_PER_INCH
    elif metric := re.fullmatch(r"(\d{1,3}(?:[.,]\d{1,3})?)\s*(cm|m)?", text):
        number = float(metric[1].replace(",", "."))
        height_m = number / 100 if metric[2] == "cm" or (not metric[2] and number > HEIGHTS_M[1]) else number
    return height_m if HEIGHTS_M[0] <= height_m <= HEIGHTS_M[1] else None


def measure_wearer(rig: Rig, known: Calibration, settings: Settings) -> tuple[Wearer, str]:
    height_m = _ask_height_m(rig)
    lengths_m = [stride.length_m for stride in _walk(rig, known)]
    stride_m = float(np.median(lengths_m))
    if np.median(np.abs(np.array(lengths_m) / stride_m - 1)) > MOST_SPREAD:
        raise PoorResultError("The strides were uneven. Tighten the foot sensor, and walk at one steady pace.")
    shortest_m, longest_m = np.clip(np.multiply(STRIDE_SHARES_OF_HEIGHT, height_m), *STRIDES_M)
    if not shortest_m < stride_m < longest_m:
        raise PoorResultError(
            f"A stride of {stride_m:.2f} metres does not fit that height. Check it, and the foot sensor."
        )
    found = f"The wearer is {100 * height_m:.0f} centimetres tall, with a stride of {stride_m:.2f} metres."
    return Wearer(height_m, stride_m, settings.wearer_height_m, settings.step_m), found


def _ask_height_m(rig: Rig) -> float:
    while True:
        height_m = height_m_in(rig.ask("How tall is the wearer, in shoes? Type it in centimetres."))
        if height_m is None:
            rig.say("I need a number from 90 to 240.")
        elif choose(rig, f"{100 * height_m:.0f} centimetres. Is that right? Yes or no.", ("yes", "no")) == "yes":
            return height_m


def _walk(rig: Rig, known: Calibration) -> list[Stride]:
    """Straight, level strides. The wearer is left to stop, since being told to could come too late."""
    tracker, correct, is_walking = FootTracker(), Corrector(known), False
    strides: list[Stride] = []
    rig.say("Stand still.")
    for elapsed_s, reading in timed(rig, "foot sensor", PATIENCE_S):
        strides += filter(_is_plain, tracker.update(*correct([reading])))
        rig.show(len(strides) / WANTED_STRIDES)
        if not is_walking and tracker.state and elapsed_s > 2:
            rig.say("Walk twenty steps with your companion, at your usual pace, and then stop. You may turn round.")
            is_walking = True
        if len(strides) >= WANTED_STRIDES and reading.t_ns - strides[-1].end_ns > STOPPED_S * SECOND_NS:
            break
    if len(strides) < WANTED_STRIDES:
        raise PoorResultError(
            "I felt too few straight strides. Fix the foot sensor firmly to the shoe, and walk further."
        )
    return strides[1:-1]  # setting off and stopping are half strides


def _is_plain(stride: Stride) -> bool:
    is_straight = abs(stride.turn_rad) < MOST_TURN_RAD and abs(stride.rise_m) < 0.1
    return is_straight and stride.length_m > SHORTEST_STRIDE_M and stride.misfit < MOST_MISFIT

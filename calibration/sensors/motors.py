"""Which motor the wearer feels on which side, and how faint a pulse each can still be felt at."""

import random

from calibration.sensors.rig import PoorResultError, Rig, choose
from firmware_bridge.calibrated import USUAL_FAINTEST, Drive, Motor
from firmware_bridge.i2c.motors import MOTORS, Side

STRENGTHS = (USUAL_FAINTEST, 0.5, 0.6, 0.7)  # any higher, and steering would feel like a warning
TAP_MS, TAP_EVERY_MS = 50, 110  # the shortest taps that steer


def measure_motors(rig: Rig) -> tuple[tuple[Motor, ...], str]:
    """The motors take turns in an order that the wearer cannot foresee, so that a guess is seldom right twice."""
    wired = {_felt(rig, Drive(motor, 0, 500, 1.0)): motor for motor in random.sample(MOTORS, len(MOTORS))}
    if missing := [side for side in MOTORS if side not in wired]:
        raise PoorResultError(f"Nothing was felt at the {missing[0]}. Check where each motor sits, and its two wires.")
    faintest: dict[Side, float] = {}
    for strength in STRENGTHS:
        trials = [side for side in MOTORS if side not in faintest] * 2
        missed = set()
        for side in random.sample(trials, len(trials)):
            rig.show(len(faintest) / len(MOTORS))
            if side not in missed:
                taps = [Drive(wired[side], tap * TAP_EVERY_MS, TAP_MS, strength) for tap in range(2)]
                if (felt := _felt(rig, *taps)) == "none":
                    missed.add(side)
                elif felt != side:
                    raise PoorResultError("The sides were confused. Set the motors further apart, and try again.")
        faintest |= {side: strength for side in trials if side not in missed}
    if weak := [side for side in MOTORS if side not in faintest]:
        raise PoorResultError(
            f"The {weak[0]} motor is too faint. Tighten its strap, move it nearer the skin, or replace it."
        )
    crossed = "were crossed, and are now put right" if any(wired[side] != side for side in MOTORS) else "are right"
    levels = ", ".join(f"{side} {faintest[side]:.0%}" for side in MOTORS)
    motors = tuple(Motor(wired[side], faintest[side]) for side in MOTORS)
    return motors, f"The sides {crossed}. They are felt from: {levels}."


def _felt(rig: Rig, *pulses: Drive) -> str:
    answer = "again"
    while answer == "again":
        rig.say("Now.")
        rig.buzz(pulses)
        answer = choose(rig, "Left, centre, right, none, or again?", (*MOTORS, "center", "none", "again"))
    return answer.replace("center", "centre")

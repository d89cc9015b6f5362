"""The patterns that a wearer learns. Steering is soft; warnings are at full strength.

The motor gives the side and the rhythm gives the height. Only a drop travels from motor to motor.
"""

from dataclasses import replace

from device.cues.cue import Motor, Pulse

Pattern = tuple[Pulse, ...]

MOTORS: tuple[Motor, ...] = ("left", "centre", "right")
SOFT = 0.55


def _rhythm(motor: Motor, strength: float, *durations_ms: int, gap_ms: int = 60) -> Pattern:
    starts = [sum(durations_ms[:index]) + index * gap_ms for index in range(len(durations_ms))]
    return tuple(Pulse(motor, start, length, strength) for start, length in zip(starts, durations_ms, strict=True))


def length_ms(pattern: Pattern) -> int:
    return max((pulse.start_ms + pulse.duration_ms for pulse in pattern), default=0)


def _then(first: Pattern, second: Pattern) -> Pattern:
    return first + tuple(replace(pulse, start_ms=pulse.start_ms + length_ms(first) + 120) for pulse in second)


def _both_sides(*starts_ms: int) -> Pattern:
    """A reply to a button, which cannot be taken for a direction."""
    return tuple(Pulse(motor, start_ms, 50, SOFT) for start_ms in starts_ms for motor in MOTORS[::2])


_STOP = tuple(Pulse(motor, 0, 300, 1.0) for motor in MOTORS)
_FALLING = tuple(Pulse(MOTORS[index % 3], 70 * index, 70, 1.0) for index in range(9))
_FAULT = tuple(Pulse(motor, start_ms, 350, 0.8) for start_ms in (0, 550) for motor in ("left", "right"))
_HEIGHTS_MS = {"head": (40, 40, 40, 40, 40), "body": (180, 180), "ground": (350, 50), "stairs_up": (50, 120, 250)}

_WARNINGS: dict[str, Pattern] = {
    "fault": _FAULT,
    **{f"drop {motor}": _then(_FALLING, _rhythm(motor, 1.0, 200)) for motor in MOTORS},
    **{f"{kind} {motor}": _rhythm(motor, 1.0, *rhythm) for kind, rhythm in _HEIGHTS_MS.items() for motor in MOTORS},
}

PATTERNS: dict[str, Pattern] = {
    "": (),
    "stop": _STOP,
    "go": _rhythm("centre", SOFT, 60, 60),
    "go slowly": _rhythm("centre", SOFT, 60, 250),
    "slow": _rhythm("centre", SOFT, 300),
    "no sound": _then(_FAULT, _rhythm("centre", 0.8, 700)),
    "look around": _then(_rhythm("left", SOFT, 350), _rhythm("right", SOFT, 350)),
    "turn done": _rhythm("centre", SOFT, 80),
    "arrived": _rhythm("centre", SOFT, 100, 100, 100, 400),
    "listening": _both_sides(0),
    "noted": _both_sides(0, 110),
    **{f"turn {side}": _rhythm(side, SOFT, 350) for side in MOTORS[::2]},
    **{f"bear {side} {taps}": _rhythm(side, SOFT, *[50] * taps) for side in MOTORS[::2] for taps in (1, 2, 3)},
    **{
        f"steps {motor} {count}": _then(
            _rhythm("centre", SOFT, 60, 60, 60), _rhythm(motor, SOFT, *[120] * count, gap_ms=140)
        )
        for motor in MOTORS
        for count in range(1, 6)
    },
    **_WARNINGS,
    **{f"stop, {name}": _then(_STOP, pattern) for name, pattern in _WARNINGS.items()},
}
PATTERN_NAMES = {pattern: name for name, pattern in PATTERNS.items()}

import re
from itertools import pairwise
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import device
from device.cues.cue import Priority
from device.cues.table import TABLE, make_cue, stops_the_wearer
from device.cues.vibration import MOTORS, PATTERNS, length_ms
from device.hazards.hazard import HazardKind

CHOICES = {"motor": "left", "side": "right", "taps": 2, "count": 2}


def example(kind, **chosen):
    row = TABLE[kind]
    names = [name for _, name, _, _ in Formatter().parse(row.wording + row.vibration) if name]
    return make_cue(kind, 0, **{name: (CHOICES | chosen).get(name, "x") for name in names})


@pytest.mark.parametrize("kind", TABLE)
def test_every_cue_can_be_perceived_and_expires(kind):
    cue = example(kind)
    assert cue.text or cue.vibration
    assert cue.expires_ns > cue.t_ns
    assert cue.text.startswith("Stop") == stops_the_wearer(cue)


def test_every_kind_that_the_code_asks_for_is_in_the_table():
    source = "".join(path.read_text() for path in Path(device.__file__).parent.rglob("*.py"))
    asked = set(re.findall(r'make_cue\(\s*"(\w+)"', source))
    asked |= {kind + suffix for kind in get_args(HazardKind) for suffix in ("", "_stop")}
    assert len(asked) > 20
    assert asked <= set(TABLE)


def test_no_two_patterns_feel_the_same():
    assert len(set(PATTERNS.values())) == len(PATTERNS)


def test_height_and_side_can_be_told_by_vibration_alone():
    felt = [
        example(kind, motor=motor).vibration
        for kind in ("drop", "head", "body", "ground", "stairs_up")
        for motor in MOTORS
    ]
    assert len(set(felt)) == len(felt)


def test_only_a_drop_travels_from_motor_to_motor():
    def travels(pattern):
        alone = [pulse for pulse in pattern if sum(other.start_ms == pulse.start_ms for other in pattern) == 1]
        return sum(a.motor != b.motor for a, b in pairwise(alone)) > 1

    assert all(travels(pattern) == ("drop" in name) for name, pattern in PATTERNS.items())


def test_warnings_come_in_the_order_of_the_safety_rules_and_are_brief():
    order = ["drop", "head", "body", "camera_lost", "turn", "bear", "remaining"]
    assert [TABLE[kind].priority for kind in order] == list(Priority)[: len(order)]
    assert max(map(length_ms, PATTERNS.values())) < 2000

import numpy as np
import pytest

from device.output.clauses import clauses
from device.output.pace import paced

RATE_HZ = 22050


@pytest.mark.parametrize("speed", [120 / 180, 220 / 180, 300 / 180])
@pytest.mark.parametrize("pitch_hz", [90, 230])
def test_the_length_changes_and_the_pitch_and_loudness_do_not(speed, pitch_hz):
    voiced = np.sin(2 * np.pi * pitch_hz * np.arange(RATE_HZ) / RATE_HZ).astype(np.float32)
    changed = paced(voiced, RATE_HZ, speed)
    assert len(changed) == round(RATE_HZ / speed)
    assert np.abs(np.fft.rfft(changed, RATE_HZ)).argmax() == pytest.approx(pitch_hz, abs=2)
    assert changed.std() == pytest.approx(voiced.std(), rel=0.05)


@pytest.mark.parametrize("length", [0, 1, 300])
def test_the_shortest_sounds_pass(length):
    assert len(paced(np.ones(length, np.float32), RATE_HZ, 300 / 180)) == round(length * 0.6)


def test_a_number_is_not_cut_in_two():
    assert clauses("Room 2.14, 3 o'clock. Go? ") == ["Room 2.14,", "3 o'clock.", "Go?"]

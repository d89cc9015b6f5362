import numpy as np

from device.voice.early import Early
from device.voice.heard import RATE_HZ, Heard


def press(seed, *sounds_s):
    """Two seconds of noise, with a loud sound over each span."""
    time_s = np.arange(2 * RATE_HZ) / RATE_HZ
    is_loud = np.any([(start <= time_s) & (time_s < end) for start, end in sounds_s], axis=0)
    return np.random.default_rng(seed).normal(0, np.where(is_loud, 5000, 200)).astype(np.int16)


def held(early, samples):
    for length in range(0, len(samples), RATE_HZ // 10):
        early.so_far(samples[:length])


def by_length():
    lengths = []
    return lengths, Early(lambda samples: lengths.append(len(samples)) or Heard(str(len(samples))))


def test_a_command_that_ends_before_the_release_is_heard_once_and_early():
    (lengths, early), samples = by_length(), press(0, (0.4, 1.0))
    held(early, samples)
    assert early.hear(samples) == Heard(str(lengths[0]))
    assert len(lengths) == 1
    assert 1.2 * RATE_HZ <= lengths[0] <= 1.4 * RATE_HZ


def test_words_after_a_pause_are_not_lost():
    (lengths, early), samples = by_length(), press(0, (0.4, 1.0), (1.7, 2.0))
    held(early, samples)
    assert lengths
    assert early.hear(samples) == Heard(str(len(samples)))


def test_one_press_never_answers_another():
    _, early = by_length()
    held(early, press(0, (0.4, 1.0)))
    assert early.hear(press(1, (0.4, 1.0))) == Heard(str(2 * RATE_HZ))

"""The real PortAudio, into a PulseAudio null sink whose monitor is the microphone."""

import shutil
import time

import numpy as np
import pytest

from firmware_bridge.audio import BLOCK, MICROPHONE_RATE_HZ, RATE_HZ, Microphone, Speaker, resample
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from workbench.virtual_hardware.sound import NullSink

HEADSET = Hardware(speaker="pulse", microphone="pulse")


@pytest.fixture
def sink(tmp_path_factory, monkeypatch):
    if not shutil.which("pulseaudio"):
        pytest.skip("install the packages of packages/test.txt")
    with NullSink(tmp_path_factory.mktemp("ear")) as sink:
        for name, value in sink.environment.items():
            monkeypatch.setenv(name, value)
        yield sink


def tone(hertz, seconds, rate_hz=22_050):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate_hz)) / rate_hz)).astype(np.float32)


def pitches(microphone, seconds):
    """Of each 10 ms that is loud."""
    heard, end_s = [], time.monotonic() + seconds
    while time.monotonic() < end_s:
        heard += [sound.samples for sound in microphone.read()]
    samples, size = np.concatenate(heard), MICROPHONE_RATE_HZ // 100
    blocks = samples[: len(samples) // size * size].reshape(-1, size) / 32768
    return list(100 * np.abs(np.fft.rfft(blocks[blocks.std(axis=1) > 0.25])).argmax(axis=1))


def test_a_sound_is_heard_and_a_new_one_cuts_in(sink):
    with Speaker(HEADSET) as speaker, Microphone(HEADSET) as microphone:
        speaker.start(tone(500, 10), 22_050)
        assert any(500 in pitches(microphone, 0.2) for _ in range(20))
        speaker.play(tone(2000, 0.3, 16_000), 16_000)
        heard = pitches(microphone, 1)
    assert 0 < heard.count(2000) <= 35  # a busy machine leaves gaps in it
    assert 500 not in heard[heard.index(2000) + 1 :]


def test_cutting_in_takes_one_block_and_does_not_click(sink):
    with Speaker(HEADSET) as speaker:
        speaker.play(tone(500, 10), 22_050, wait=lambda _: True)
        assert not speaker.is_playing
        speaker._stream.stop()  # take its place
        blocks = np.empty((3, BLOCK), np.float32)
        for block, level in zip(blocks, (0.5, 0.0, None), strict=True):
            if level is not None:
                speaker.start(np.full(RATE_HZ, level, np.float32), RATE_HZ)
            speaker._exchange(block)
    assert blocks[0, -1] == 0.5
    assert np.abs(np.diff(blocks.ravel()[BLOCK - 1 :])).max() < 0.003
    assert not blocks[2].any()


@pytest.mark.parametrize("driver", [Speaker, Microphone])
def test_unplugging_is_told_and_plugging_in_is_enough(sink, driver):
    def use(part, seconds):
        return part.play(tone(500, seconds), 22_050) if driver is Speaker else pitches(part, seconds)

    with driver(HEADSET) as part:
        sink.unplug()
        with pytest.raises(HardwareError, match="plug the headset in"):
            use(part, 5)
    with pytest.raises(HardwareError, match="plug the headset in"):
        driver(HEADSET)
    sink.plug()
    with driver(HEADSET) as part:
        use(part, 0.1)
        part.check()


def test_another_output_never_stands_in_for_the_headset(sink):
    with pytest.raises(HardwareError, match="no sound output has 'no such headset'"):
        Speaker(Hardware(speaker="no such headset"))


@pytest.mark.parametrize("rate_hz", [16_000, 22_050, 44_100, 96_000])
def test_resampling_keeps_pitch_level_and_length(rate_hz):
    resampled, wanted = resample(tone(1000, 0.5, rate_hz), rate_hz, RATE_HZ), tone(1000, 0.5, RATE_HZ)
    assert np.abs(resampled - wanted)[500:-500].max() < 0.002

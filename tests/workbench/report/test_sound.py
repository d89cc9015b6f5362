import shutil
import wave
from types import SimpleNamespace

import numpy as np
import pytest

from device.cues.cue import Cue, Priority, Pulse
from device.cues.table import make_cue
from device.cues.vibration import PATTERNS
from firmware_bridge.audio import Microphone
from firmware_bridge.hardware import Hardware
from workbench.report.sound import play, write_wav
from workbench.report.transcript import transcript
from workbench.virtual_hardware.sound import NullSink


def cue(t_s, text, priority=Priority.TURN, vibration=()):
    return Cue(round(t_s * 1e9), "turn", text, vibration, priority, round((t_s + 0.5) * 1e9))


def test_urgent_speech_cuts_in_and_stale_speech_is_not_heard(tmp_path):
    # Each phrase is two seconds at the level that its text gives.
    voice = SimpleNamespace(rate_hz=1000, speak=lambda text: np.full(2000, float(text), np.float32))
    cues = [cue(101, "0.25"), cue(102, "0.5", Priority.DROP), cue(102.5, "1.0"), cue(105, "")]
    write_wav(tmp_path / "heard.wav", cues, 6 * 10**9, voice, start_ns=100 * 10**9)
    with wave.open(str(tmp_path / "heard.wav")) as sound:
        levels = np.frombuffer(sound.readframes(10**6), "<i2") / 32767 / 0.8
    assert len(levels) == 6000
    assert levels[500::1000] == pytest.approx([0, 0.25, 0.5, 0.5, 0, 0], abs=0.001)


def test_the_transcript_is_timed_and_names_vibrations():
    cues = [cue(1, "Stop.", vibration=PATTERNS["stop"]), cue(59.97, "a\n\x1b[2J"), cue(75, "", vibration=ODD)]
    assert transcript(cues).splitlines() == [" 0:01.0  Stop.  [buzz: stop]", " 1:00.0  a  [2J", " 1:15.0  [buzz: left]"]


ODD = (Pulse("left", 1, 2, 0.3),)


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="install the packages of packages/test.txt")
def test_playing_reaches_the_headset(tmp_path_factory, monkeypatch):
    voice = SimpleNamespace(rate_hz=16_000, speak=lambda text: np.sin(np.arange(4800, dtype=np.float32)) / 2)
    with NullSink(tmp_path_factory.mktemp("ear")) as sink:
        for name, value in sink.environment.items():
            monkeypatch.setenv(name, value)
        with Microphone(Hardware(microphone="pulse")) as microphone:
            play("pulse", [make_cue("stop", 5 * 10**9)], voice, start_ns=45 * 10**8)
            heard = microphone.read()
    assert max(np.abs(sound.samples).max() for sound in heard) > 5000

"""What the wearer heard, as a WAV file or aloud."""

import time
import wave
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from device.cues.cue import Cue
from device.output.speech_queue import Played, schedule
from device.output.voice import Voice
from firmware_bridge.audio import Speaker
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import SECOND_NS

FADE_S = 0.005  # a phrase that is cut short would click
LOUDNESS = 0.8


def write_wav(path: Path, cues: Iterable[Cue], duration_ns: int, voice: Voice, start_ns: int = 0) -> None:
    """The walk from `start_ns`, in real time. It runs past `duration_ns` if a phrase does."""
    rate_hz = voice.rate_hz
    with path.open("wb") as file, wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate_hz, 0, "NONE", ""))

        def wait_until(t_ns: int) -> None:
            while (missing := (t_ns - start_ns) * rate_hz // SECOND_NS - sound.tell()) > 0:
                sound.writeframes(bytes(2 * min(missing, rate_hz)))

        for played in _heard(cues, voice):
            wait_until(played.start_ns)
            samples = voice.speak(played.cue.text)[: (played.end_ns - played.start_ns) * rate_hz // SECOND_NS]
            fade = np.minimum(np.arange(len(samples), 0, -1) / (FADE_S * rate_hz), 1)
            sound.writeframes((samples * fade * LOUDNESS * 32767).astype("<i2").tobytes())
        wait_until(start_ns + duration_ns)


def play(device: str, cues: Iterable[Cue], voice: Voice, start_ns: int) -> None:
    """In real time, through the driver that the daemon speaks by."""
    heard = _heard(cues, voice)
    with Speaker(Hardware(speaker=device)) as speaker:
        origin_ns = time.monotonic_ns() - start_ns
        for played in heard:
            time.sleep(max(origin_ns + played.start_ns - time.monotonic_ns(), 0) / SECOND_NS)
            speaker.start(voice.speak(played.cue.text) * LOUDNESS, voice.rate_hz)
        while speaker.is_playing:
            time.sleep(0.05)
            speaker.check()


def _heard(cues: Iterable[Cue], voice: Voice) -> list[Played]:
    return schedule(cues, lambda cue: -(-len(voice.speak(cue.text)) * SECOND_NS // voice.rate_hz) if cue.text else 0)

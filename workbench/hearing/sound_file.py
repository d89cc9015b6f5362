"""A sound file as the recogniser's microphone would have given it."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.signal import resample_poly

from device.voice.heard import LONGEST_PRESS_S, RATE_HZ
from firmware_bridge.errors import InputError

LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 8_000, 384_000
MOST_CHANNELS = 32


def read_sound(path: Path) -> NDArray[np.int16]:
    """Mono at 16 kHz, scaled to fill the range."""
    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream) as file:
            rate_hz = file.samplerate
            if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
                raise InputError(f"{path} is sampled at {rate_hz} Hz; use {LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ} Hz")
            if file.channels > MOST_CHANNELS:
                raise InputError(f"{path} has {file.channels} channels; keep at most {MOST_CHANNELS}")
            if file.frames > LONGEST_PRESS_S * rate_hz:
                raise InputError(f"{path} lasts over {LONGEST_PRESS_S} s; cut it down to one command")
            channels = file.read(file.frames, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is not readable sound ({error.error_string.rstrip('.')}); save it as WAV") from None
    if not np.isfinite(channels).all():
        raise InputError(f"{path} holds samples that are not numbers; export it again")
    if not len(channels):
        return np.empty(0, np.int16)
    # The loudest channel, not the mean: microphones that are apart, or wired in opposite phase, cancel.
    loudest = channels[:, np.argmax([channel.std(dtype=float) for channel in channels.T])].astype(float)
    samples = resample_poly(loudest - loudest.mean(), RATE_HZ, rate_hz)
    return np.round(samples * np.iinfo(np.int16).max / (np.abs(samples).max() or 1)).astype(np.int16)

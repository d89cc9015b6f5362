import numpy as np
import pytest
from piper import SynthesisConfig

from device.output.voice import Voice, fetch_voice, voice_folder
from firmware_bridge.errors import InputError

needs_voice = pytest.mark.skipif(not any(voice_folder().glob("*.onnx")), reason="no voice: `make setup` fetches it")


@needs_voice
def test_speech_starts_at_once_and_is_remembered(tmp_path):
    voice = Voice(cache=tmp_path)
    stop, sentence = voice.speak("Stop."), voice.speak("Turn left. Then forward twelve metres.")
    assert 0.2 < len(stop) / voice.rate_hz < 1 < len(sentence) / voice.rate_hz < 5
    assert 0.01 < np.abs(stop[: voice.rate_hz // 20]).max() <= 1
    assert voice.speak("Stop.") is stop
    assert len(voice.speak(" ")) == 0
    assert len(voice.speak("Room [[ 2 ]] <b> 東")) > 0

    voice.render_ahead(["Stop."])
    assert np.array_equal(Voice(cache=tmp_path).stored("Stop."), stop)
    (stored,) = tmp_path.iterdir()
    stored.write_bytes(stored.read_bytes()[:500])
    assert voice.stored("Stop.") is None


def test_a_missing_or_damaged_voice_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no voice"):
        Voice(tmp_path)
    (tmp_path / "mine.onnx").write_bytes(b"cut")
    (tmp_path / "mine.onnx.json").write_text('{"audio": {"sample_rate": 16000}}')
    assert fetch_voice(tmp_path) == tmp_path
    with pytest.raises(InputError, match=r"mine\.onnx is damaged"):
        Voice(tmp_path).speak("Stop.")


@needs_voice
def test_a_compact_voice_is_half_the_size_and_says_the_same(tmp_path):
    def said(voice):
        return next(voice.load().synthesize("Stop.", SynthesisConfig(noise_scale=0, noise_w_scale=0))).audio_float_array

    (whole := Voice(cache=tmp_path)).make_compact()
    (compact,) = tmp_path.iterdir()
    assert compact.stat().st_size < 0.55 * min(voice_folder().glob("*.onnx")).stat().st_size
    assert 0 < np.std(said(Voice(cache=tmp_path)) - said(whole)) < 0.05 * np.std(said(whole))

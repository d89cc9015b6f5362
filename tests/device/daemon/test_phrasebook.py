"""With a voice that has every phrase on disk as a second of tone, except a sign's words."""

import numpy as np
import pytest

from device.cues.table import make_cue
from device.daemon.config import State
from device.daemon.phrasebook import Phrase, Phrasebook, Wanted, warnings
from device.output.voice import Voice
from device.settings import Settings
from firmware_bridge.audio import RATE_HZ

TONE = np.sin(np.arange(16000, dtype=np.float32) / 10)
WARNING = make_cue("drop_stop", 0, where="ahead", motor="centre")


@pytest.fixture
def asked():
    return []


@pytest.fixture
def book(tmp_path, monkeypatch, asked):
    (state := State(tmp_path)).voice.mkdir()
    (state.voice / "tone.onnx").touch()
    (state.voice / "tone.onnx.json").write_text('{"audio": {"sample_rate": 16000}}')
    monkeypatch.setattr(Voice, "stored", lambda _, text: None if "wet" in text else TONE)
    return Phrasebook(state, Settings(), asked.append)


def sound_of(book, cue):
    assert book.fetch(cue)
    return np.concatenate([book.sound(phrase, cue.priority) for phrase in book.phrases(cue.text)])


@pytest.mark.parametrize(("rate", "warning_s", "answer_s"), [(300, 0.6, 0.6), (120, 1.0, 1.5)])
def test_a_warning_stays_ready_through_a_change_of_rate_and_is_never_slowed(book, asked, rate, warning_s, answer_s):
    for _ in warnings():
        book.prepare_one()
    book.adopt(Settings(words_per_minute=rate))
    assert len(sound_of(book, make_cue("reading", 0))) == pytest.approx(answer_s * RATE_HZ, abs=9)
    for _ in warnings():
        assert all(phrase.is_prepared for phrase in book.phrases(WARNING.text))
        book.prepare_one()
    assert len(sound_of(book, WARNING)) == pytest.approx(warning_s * RATE_HZ, abs=9)
    assert not asked


def test_warnings_are_louder_than_answers_and_nothing_clips(book):
    loudness = {}
    for volume in (1, 6, 8):
        book.adopt(Settings(volume=volume))
        loudness[volume] = [sound_of(book, cue).std() / TONE.std() for cue in (make_cue("reading", 0), WARNING)]
    assert loudness == {v: pytest.approx(of, abs=0.01) for v, of in {1: [0.09, 0.18], 6: [0.5, 1], 8: [1, 1]}.items()}


def test_only_the_missing_clause_is_asked_for_and_a_signs_is_not_to_be_stored(book, asked):
    sign = make_cue("sign", 0, words="Sign, 1 o'clock. It seems to say: wet floor.")
    assert not book.fetch(sign)
    assert not book.fetch(sign)
    assert asked == [Wanted("wet floor.", may_be_stored=False)]
    book.add(Phrase("wet floor.", TONE))
    assert len(sound_of(book, sign)) == 4 * RATE_HZ

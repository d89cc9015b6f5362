import math
from collections import defaultdict

import numpy as np
import pytest

from device.voice.dictation import Dictation, take_down_name
from device.voice.heard import NOTHING, RATE_HZ
from device.voice.patterns import Notation
from device.voice.trigrams import trigram_model
from device.voice.whisper_files import has_whisper
from workbench.hearing.corpus import Utterance


@pytest.fixture(scope="module", params=["alone", "with Whisper"])
def dictation(request):
    if request.param != "alone" and not has_whisper():
        pytest.skip("run `make setup`, which fetches Whisper")
    return Dictation(["kitchen", "Dr Okonkwo's office", "Room 214", "厨房", "<s> (1)"], request.param != "alone")


def test_directions_in_noise_are_taken_down_with_the_site_s_names_and_others(dictation, tmp_path):
    text = "Go past Doctor Okonkwo's office, take the second left and stop at the gym"
    samples = Utterance("flite:awb", text, NOTHING).samples(tmp_path, 20)
    heard = dictation.transcribe(samples)
    assert "doctor okonkwo's office" in heard.replace(",", "")
    assert "the second left" in heard
    assert heard.rstrip(".").endswith("stop at the gym")
    assert dictation.transcribe(samples) == heard


def test_a_bare_name_is_taken_down(tmp_path):
    assert take_down_name(Utterance("flite:awb", "Meeting room", NOTHING).samples(tmp_path, 30)) == "meeting room"


@pytest.mark.parametrize("seconds", [0, 0.1, 2, 31])
def test_silence_and_presses_of_the_wrong_length_give_nothing(dictation, seconds):
    assert dictation.transcribe(np.zeros(int(seconds * RATE_HZ), np.int16)) == ""


def test_the_language_model_shares_a_class_among_its_members_and_leaves_room_for_other_words():
    pattern = Notation().choice("go to [the] NAME")
    model, words, expected = trigram_model(pattern, {"NAME": {"gym": 0.75, "bar": 0.25}}, {"dog": 1.0})
    chances = defaultdict(dict)
    for line in model.splitlines():
        if line.endswith("-grams:"):
            length = int(line[1])
        elif line.startswith("-"):
            chance, *parts = line.split()
            chances[tuple(parts[: length - 1])][parts[length - 1]] = 10 ** float(chance)
    assert math.fsum(chances[()].values()) == pytest.approx(1, abs=0.01)
    assert chances["to", "the"]["gym"] == pytest.approx(3 * chances["to", "the"]["bar"], rel=0.01)
    assert set(words) - expected == {"gym", "bar", "dog"}

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.voice.beam import likeliest
from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, Heard
from device.voice.whisper import TOKENS
from device.voice.whisper_files import PUBLISHED, fetch_whisper, has_whisper, installed_whisper
from device.voice.wordings import Wordings
from firmware_bridge.errors import InputError
from workbench.hearing.corpus import Utterance


@pytest.fixture(scope="module")
def whisper():
    return installed_whisper() or pytest.skip("run `make setup`, which fetches Whisper")


@pytest.fixture
def speech(tmp_path):
    return Utterance("flite:slt", "Take me to the station.", NOTHING).samples(tmp_path, 30)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.from_regex(r"[a-z]{1,9}('s)?[,.]?", fullmatch=True), max_size=5).map(" ".join))
def test_tokens_spell_what_they_were_made_from(whisper, text):
    assert whisper.tokens.text(whisper.tokens.of(text)) == text


def test_a_sentence_scores_the_same_alone_and_in_a_tree(whisper, speech):
    found = likeliest(whisper.listen(speech, "go to the office"), 3, 12)
    assert whisper.tokens.text(next(iter(found))) == "take me to the station"
    alone = [whisper.listen(speech, "go to the office").likelihoods([row])[0] for row in list(found)[:2]]
    assert alone == pytest.approx(list(found.values())[:2], abs=0.2)


def test_a_held_search_writes_only_wordings_of_the_given_meaning(whisper, speech):
    grammar, meant = Grammar(["stationery", "station"]), Heard("go", "stationery")
    bias = Wordings(grammar.graph, whisper.tokens).bias({meant})
    texts = [whisper.tokens.text(row) for row in likeliest(whisper.listen(speech, "go to the office"), 4, 6, bias)]
    assert set(map(grammar.understand, texts)) == {meant}


def test_nonsense_is_less_likely_than_english(whisper):
    sense, nonsense = (whisper.unheard(whisper.tokens.of(text)) for text in ("pass the salt", "salt pass the"))
    assert sense > nonsense + 2


def test_damaged_files_are_named_and_not_taken_for_a_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDRAIL_WHISPER", str(tmp_path))
    for name in PUBLISHED:
        (tmp_path / name).write_bytes(np.arange(9).tobytes())
    with pytest.raises(InputError, match="damaged"):
        fetch_whisper()
    assert not has_whisper()
    (tmp_path / TOKENS).write_text("torn")
    with pytest.raises(InputError, match="damaged"):
        installed_whisper()


def test_it_hears_the_same_after_being_unloaded_and_in_batches(whisper, speech, monkeypatch):
    rows = [whisper.tokens.of(text) for text in ("take me to the station", "take me to the stairs")]
    before = whisper.listen(speech, "go").likelihoods(rows)
    whisper.unload()
    monkeypatch.setattr("device.voice.whisper.MOST_AT_ONCE", 2)
    assert whisper.listen(speech, "go").likelihoods(rows) == pytest.approx(before, abs=0.2)

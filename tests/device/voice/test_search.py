import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pocketsphinx import Decoder

from device.voice.cepstra import CEPSTRA_FROM_BANDS, PEAK, log_bands
from device.voice.graph import Free, Graph
from device.voice.heard import Heard
from device.voice.model_files import INSIDE, read_definition, read_weights
from device.voice.patterns import Choice
from device.voice.search import WORDING_WEIGHT, Search, Word


@settings(deadline=None)
@given(st.integers(0, 1000))
def test_the_search_finds_the_best_of_all_alignments(seed):
    fits = np.random.default_rng(seed).normal(size=(7, 4)).astype(np.float32)
    sounds, costs, graph = {"a": [0, 1], "b": [0, 2]}, {"a": 0.5, "b": 0.1}, Graph()
    either = Choice(("a", "b"), (costs["a"] / WORDING_WEIGHT, costs["b"] / WORDING_WEIGHT))
    graph.ends.append(graph.meaning(Heard("yes"), graph.after(graph.start, either)).node)
    words = {word: [Word(word, states)] for word, states in sounds.items()} | {Free.TALK: [Word("uh", [3], 1)]}
    _, [found] = Search(graph, words, np.arange(4, dtype=np.uint32)).sentences(fits, fits[:, 3].copy())
    score, word = max(
        (
            fits[np.arange(7), np.repeat([3, *states, 3], [before, first, second, 7 - before - first - second])].sum()
            - costs[word],
            word,
        )
        for word, states in sounds.items()
        for before in range(6)
        for first in range(1, 7 - before)
        for second in range(1, 8 - before - first)
    )
    assert found == (pytest.approx(score - fits[:, 3].sum(), abs=1e-4), Heard("yes"), (word,))


def test_the_cepstra_are_those_of_pocketsphinx():
    hum = np.cumsum(np.random.default_rng(1).normal(size=16_000)) + np.random.default_rng(2).normal(0, 9, 16_000)
    samples = (hum * PEAK / np.abs(hum).max()).astype(np.int16)
    decoder = Decoder(lm=None, loglevel="FATAL")
    decoder.config["remove_noise"] = False
    decoder.reinit_feat()
    decoder.add_keyphrase("any", "stop")
    decoder.activate_search("any")
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
    theirs = np.array(decoder.get_cmn().split(","), float)
    assert (log_bands(samples) @ CEPSTRA_FROM_BANDS.T).mean(0) == pytest.approx(theirs, abs=0.5)


def test_the_model_is_read_whole():
    model = read_definition()
    assert read_weights().sum(-1) == pytest.approx(1, abs=0.15)
    owners = [set(model.in_context[:, phone].ravel()) - {-1} for phone in range(len(model.phones))]
    assert sum(map(len, owners)) == len(set().union(*owners)) == 5000
    assert (model.in_context[INSIDE, *map(model.phones.index, ("AE", "K", "T"))] >= 0).all()

"""Fits the weights in device/voice/verdict.py: `python -m workbench.hearing.fit --cache FOLDER`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, Heard
from device.voice.sphinx import Sphinx
from device.voice.verdict import Candidate
from device.voice.whisper_files import installed_whisper
from workbench.hearing.corpus import TUNING, read_corpus
from workbench.hearing.score import GOAL_SNR_DB

SHRINKAGE = 0.02


def fitted(cases: Sequence[tuple[Heard, list[Candidate]]]) -> NDArray[np.float64]:
    """Each case is what was meant, and the candidates. "No command" is right too where none of them is."""
    tables = []
    for meant, candidates in cases:
        if candidates:
            evidence = np.array([each.evidence() for each in candidates], float)
            right = [each.heard == meant for each in candidates]
            tables.append((np.pad(evidence, ((1, 0), (0, 0))), [meant == NOTHING or not any(right), *right]))

    def loss(weights: NDArray[np.float64]) -> float:
        surprise = sum(logsumexp(table @ weights) - logsumexp(table[right] @ weights) for table, right in tables)
        return float(surprise + SHRINKAGE * weights @ weights)

    return minimize(loss, np.zeros(tables[0][0].shape[1])).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="the folder that keeps the synthesised speech")
    parser.add_argument("--no-whisper", action="store_true")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    cases = []
    for corpus in map(read_corpus, TUNING):
        sphinx = Sphinx(Grammar(corpus.site()), None if options.no_whisper else installed_whisper())
        cases += [
            (each.meant, sphinx.candidates(each.samples(options.cache, GOAL_SNR_DB))) for each in corpus.utterances()
        ]
    print(fitted(cases).round(3))


if __name__ == "__main__":
    main()

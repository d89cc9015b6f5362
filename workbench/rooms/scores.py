"""Frame F1 and segment F1, as Furnari, Battiato and Farinella define them for personal locations.

A label is a room's name, "" for none of the named rooms, or None for no answer. "" is a class like any other. None is
a miss for the true class, and a claim for no class.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment

Labels = Sequence[str | None]


def room_scores(walks: Iterable[tuple[Sequence[str], Labels]]) -> tuple[float, float]:
    """Both scores of (truth, answers) pairs: the mean over the classes in a walk's truth, and then over the walks."""
    scores = [
        [fmean(score(truth, answers, room) for room in set(truth)) for score in (frame_f1, segment_f1)]
        for truth, answers in walks
    ]
    return fmean(frames for frames, _ in scores), fmean(runs for _, runs in scores)


def frame_f1(truth: Labels, answers: Labels, room: str) -> float:
    both = sum(true == answer == room for true, answer in zip(truth, answers, strict=True))
    return 2 * both / (truth.count(room) + answers.count(room))


def segment_f1(truth: Labels, answers: Labels, room: str) -> float:
    """Segments are paired one to one, and F1 is averaged over every bar from 0 to 1 for a pair's Jaccard index.

    A pair passes the share of the bars that its index is, so the average needs no sweep.
    """
    true, found = (
        np.array([(start, end) for label, start, end in segments(labels) if label == room]).reshape(-1, 2)
        for labels in (truth, answers)
    )
    shared = np.minimum.outer(true[:, 1], found[:, 1]) - np.maximum.outer(true[:, 0], found[:, 0])
    spanned = np.maximum.outer(true[:, 1], found[:, 1]) - np.minimum.outer(true[:, 0], found[:, 0])
    jaccard = shared.clip(0) / spanned
    return float(2 * jaccard[linear_sum_assignment(jaccard, maximize=True)].sum() / (len(true) + len(found)))


def segments(labels: Labels) -> list[tuple[str | None, int, int]]:
    """Each run of one label, with its first index and the index after its last."""
    runs, start = [], 0
    for label, run in groupby(labels):
        runs.append((label, start, start := start + len(list(run))))
    return runs

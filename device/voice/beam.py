"""Beam search for what Whisper hears."""

from collections.abc import Callable

import numpy as np

from device.voice.tokens import END, Row
from device.voice.whisper import Floats, Listening

Bias = Callable[[Row, Floats], Floats]  # from a beginning and the log probabilities of the next token, their scores


def unbiased(row: Row, logs: Floats) -> Floats:
    return logs


def likeliest(
    listening: Listening, width: int, reach: float, bias: Bias = unbiased, least: float = -np.inf
) -> dict[Row, float]:
    """Whole sentences that score within `reach` of the best, which is first, and over `least`."""
    beam: dict[Row, float] = {(): 0.0}
    ended: dict[Row, float] = {}
    for _ in range(listening.most_tokens):
        longer: dict[Row, float] = {}
        for (row, score), logs in zip(beam.items(), listening.next_logs(list(beam)), strict=True):
            scores = bias(row, logs) + score
            for token in np.argpartition(scores, -width)[-width:].tolist():
                longer[*row, token] = float(scores[token])
        kept = sorted(longer, key=longer.__getitem__, reverse=True)
        ended |= {row[:-1]: longer[row] for row in kept if row[-1] == END}
        floor = max(max([longer[kept[0]], *ended.values()]) - reach, least)
        if not (beam := {row: longer[row] for row in kept[:width] if row[-1] != END and longer[row] > floor}):
            break
    floor = max(max(ended.values(), default=0) - reach, least)
    return {row: ended[row] for row in sorted(ended, key=ended.__getitem__, reverse=True) if ended[row] > floor}

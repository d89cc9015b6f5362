"""Scores hearing on the corpus: `python -m workbench.hearing.score held_out --cache FOLDER`."""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np

from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.recogniser import Recogniser
from workbench.hearing.corpus import TUNING, Utterance, read_corpus

GOAL_SNR_DB = 15.0


def tally(
    recogniser: Recogniser, utterances: Iterable[Utterance], cache: Path, snr_db: float, costs_s: list[float]
) -> Counter[str]:
    counts = Counter[str]()
    for utterance in utterances:
        samples, start_s = utterance.samples(cache, snr_db), time.process_time()
        _count(counts, utterance, recogniser.hear(samples))
        costs_s.append(time.process_time() - start_s)
    return counts


def _count(counts: Counter[str], utterance: Utterance, heard: Heard) -> None:
    meant = utterance.meant
    kind = {NOTHING: "unrelated", UNKNOWN_PLACE: "absent"}.get(meant, "commands")
    counts.update({"all": 1, kind: 1, f"{kind} right": heard == meant})
    counts["wrong place"] += heard.place not in (None, meant.place)
    if heard != meant:
        counts[f"missed: {utterance.speaker[-12:]} {utterance.text!r} as {heard.intent} {heard.place or ''}"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=(*TUNING, "held_out"))
    parser.add_argument("--cache", type=Path, required=True, help="the folder that keeps the synthesised speech")
    parser.add_argument("--snr", type=float, default=GOAL_SNR_DB, metavar="DB")
    parser.add_argument("--no-whisper", action="store_true")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    corpus = read_corpus(options.part)
    recogniser = Recogniser(corpus.site(), use_vosk=False, use_whisper=not options.no_whisper)
    by_voice = groupby(corpus.utterances(), lambda utterance: utterance.speaker)
    costs_s = list[float]()
    rows = {voice: tally(recogniser, said, options.cache, options.snr, costs_s) for voice, said in by_voice}
    rows["all"] = sum(rows.values(), Counter[str]())
    rows["typed"], grammar = Counter(), Grammar(corpus.site())
    for text, meant in corpus.sentences():
        _count(rows["typed"], Utterance("typed", text, meant), grammar.understand(text))
    print(*(line for line in rows["all"] + rows["typed"] if line.startswith("missed")), sep="\n")
    for voice, counts in rows.items():
        right = ", ".join(
            f"{kind} {counts[f'{kind} right']}/{counts[kind]}" for kind in ("commands", "unrelated", "absent")
        )
        print(f"{voice}: {right}, {counts['wrong place']} wrong places")
    print("CPU seconds, median, 99th percentile and worst:", np.percentile(costs_s, (50, 99, 100)).round(2))


if __name__ == "__main__":
    main()

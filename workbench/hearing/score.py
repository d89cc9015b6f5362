"""Scores hearing on the corpus: `python -m workbench.hearing.score held_out --cache FOLDER`."""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from device.voice.heard import NOTHING, UNKNOWN_PLACE
from device.voice.recogniser import Recogniser
from workbench.hearing.corpus import Utterance, read_corpus

GOAL_SNR_DB = 15.0


def tally(recogniser: Recogniser, utterances: Iterable[Utterance], cache: Path, snr_db: float) -> Counter[str]:
    counts = Counter[str]()
    for utterance in utterances:
        samples, meant, start_s = utterance.samples(cache, snr_db), utterance.meant, time.process_time()
        heard = recogniser.hear(samples)
        counts["cpu_ms"] += round(1000 * (time.process_time() - start_s))
        kind = {NOTHING: "unrelated", UNKNOWN_PLACE: "absent"}.get(meant, "commands")
        counts.update({"all": 1, kind: 1, f"{kind} right": heard == meant})
        counts["wrong place"] += heard.place not in (None, meant.place)
        if heard != meant:
            counts[f"missed: {utterance.speaker[-12:]} {utterance.text!r} as {heard.place or heard.intent}"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("tuning", "held_out"))
    parser.add_argument("--cache", type=Path, required=True, help="the folder that keeps the synthesised speech")
    parser.add_argument("--snr", type=float, default=GOAL_SNR_DB, metavar="DB")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    corpus = read_corpus(options.part)
    recogniser = Recogniser(list(corpus.places))
    rows = {voice: tally(recogniser, corpus.utterances(voice), options.cache, options.snr) for voice in corpus.voices}
    rows["all"] = sum(rows.values(), Counter[str]())
    print(*(line for line in rows["all"] if line.startswith("missed")), sep="\n")
    for voice, counts in rows.items():
        right = ", ".join(
            f"{kind} {counts[f'{kind} right']}/{counts[kind]}" for kind in ("commands", "unrelated", "absent")
        )
        print(f"{voice}: {right}, {counts['wrong place']} wrong places, {counts['cpu_ms'] / counts['all']:.0f} ms each")


if __name__ == "__main__":
    main()

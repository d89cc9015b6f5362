"""Following directions, from text and from speech, in surveyed simulated buildings. It takes some minutes."""

import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from device.directions.follower import Follower
from device.site.model import Site
from device.site.store import load_site
from device.voice.dictation import Dictation
from device.voice.heard import NOTHING, RATE_HZ
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.directions.routes import SETS, Route
from workbench.directions.score import outcomes, told_routes
from workbench.hearing.corpus import Utterance
from workbench.simulator.trial import Trial, survey_site
from workbench.simulator.walk import Conditions

SPEAKERS = (
    "piper:en/en_US/john/medium/en_US-john-medium",
    "flite:rms",
    "flite:kal16",
    "espeak-ng:en-gb",
)  # not tuned on
SNR_DB = 15.0


def measure(data: Path) -> list[Measurement]:
    with TemporaryDirectory() as scratch:
        sites = {seed: _surveyed(seed, Path(scratch, str(seed))) for seed in SETS["test"][0]}
        return list(measured(sites, Path(scratch)))


def measured(sites: dict[int, Site], cache: Path) -> Iterator[Measurement]:
    told, site = told_routes("test"), next(iter(sites.values()))
    followers = {seed: Follower(each, each.floors[0]) for seed, each in sites.items()}
    source = f"{len(told)} model-written directions, simulated buildings"
    seconds = cpu_seconds(partial(Follower, site, site.floors[0]))
    yield Measurement("find a floor's corridors and doors", "simulated floor", "CPU ms", 1000 * seconds)
    seconds = cpu_seconds(partial(outcomes, told, followers.__getitem__)) / len(told)
    yield Measurement("follow one set of directions", source, "CPU ms", 1000 * seconds)
    yield from _misses("text", outcomes(told, followers.__getitem__), source)

    heard, cpu_share = _dictated(told, sites, cache)
    source += f", synthetic voices in noise at {SNR_DB:.0f} dB"
    yield from _misses("speech", outcomes(heard, followers.__getitem__), source)
    yield Measurement("take down a second of speech", source, "CPU ms", 1000 * cpu_share)


def _surveyed(seed: int, folder: Path) -> Site:
    survey_site(Trial(seed, None, folder, None, Conditions(), is_survey_posed=True))
    return load_site(folder)


def _dictated(
    told: list[tuple[Route, str]], sites: dict[int, Site], cache: Path
) -> tuple[list[tuple[Route, list[str]]], float]:
    """The voices take the directions in turn."""
    dictations = {seed: Dictation(site.places) for seed, site in sites.items()}
    clips = {
        index: Utterance(speaker, told[index][1], NOTHING).samples(cache, SNR_DB)
        for first, speaker in enumerate(SPEAKERS)
        for index in range(first, len(told), len(SPEAKERS))
    }
    start = time.process_time()
    heard = [(route, dictations[route.building].transcripts(clips[index])) for index, (route, _) in enumerate(told)]
    return heard, (time.process_time() - start) * RATE_HZ / sum(map(len, clips.values()))


def _misses(medium: str, counts: Counter[str], source: str) -> Iterator[Measurement]:
    refused = counts.total() - counts["right"] - counts["wrong"]
    for what, count in (("ending wrongly", counts["wrong"]), ("refused", refused)):
        yield Measurement(f"directions from {medium}: {what}", source, "%", 100 * count / counts.total())

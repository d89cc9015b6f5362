"""Each command that needs no hardware, start-up included, on a small input and on one ten times as large."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.bench.command_inputs import FOOT_RATE_HZ, PLACES, Inputs, write_inputs
from workbench.bench.measurement import Measurement, Skipped, UnavailableError, command_cost

HELP_RUNS = 5
UNTIMED = {
    "flash, install, deploy, doctor, calibrate": "they need a device",
    "site edit": "it serves pages until it is stopped",
    "train": "it needs PyTorch, in an environment of its own",
}


def measure(data: Path) -> Iterator[Measurement | Skipped]:
    helps = [command_cost("--help") for _ in range(HELP_RUNS)]
    clock_s = statistics.median(cost.clock_s for cost in helps)
    yield Measurement("--help", f"median of {HELP_RUNS}", "s on the clock", clock_s, peak_mb=helps[0].peak_mb)
    with TemporaryDirectory() as scratch:
        warm, small, large = (
            _commands(write_inputs(data, Path(scratch, name), times))
            for name, times in (("warm", 1), ("small", 1), ("large", 10))
        )
        for (name, _, rehearsal), *sizes in zip(warm, small, large, strict=True):
            try:
                command_cost(*rehearsal)  # compiles its kernels
                for _, size, words in sizes:
                    cost = command_cost(*words)
                    yield Measurement(f"{name}, {size}", "", "CPU s", cost.cpu_s, peak_mb=cost.peak_mb)
            except UnavailableError as error:
                yield Skipped(name, str(error))
    yield from (Skipped(names, reason) for names, reason in UNTIMED.items())


def _commands(given: Inputs) -> list[tuple[str, str, list[object]]]:
    """The name, the size of the input and the words of each. The later ones use what the earlier ones make."""
    folder, times = given.folder, given.times
    site, rooms, survey, walk = folder / "site", folder / "rooms", given.survey, given.walk
    surveyed, walked = f"{given.survey_frames} real frames", f"{given.walk_frames} real frames"
    of_site = f"the site of {given.survey_frames} frames"
    commands: list[tuple[str, str, list[object]]] = [
        ("track", f"{given.foot_s:.0f} real seconds", [given.foot, "--rate", FOOT_RATE_HZ, "-o", folder / "track.csv"]),
        ("site build", surveyed, [survey, "-o", site]),
        ("site info", of_site, [site]),
        ("site places", f"{PLACES * times} places", [site, given.places]),
        ("site check", of_site, [site]),
        ("locate", walked, [site, walk, "-o", folder / "poses.txt"]),
        ("hazards", walked, [walk, "--json"]),
        ("people", walked, [walk, "--json"]),
        ("objects", surveyed, [survey, "--json"]),
        ("rooms build", f"{surveyed} of video", [given.video, "-o", rooms]),
        ("rooms label", f"{surveyed} of video", [rooms, given.video]),
        ("log assemble", walked, ["--sequence", walk, "-o", folder / "walk.mcap"]),
        ("hear", f"synthetic clips: {times}", [*[given.speech] * times, "--places", "kitchen,library"]),
        ("ask", f"sentences: {times}", [site, *["Where am I?"] * times]),
    ]
    return [(name, size, [*name.split(), *words]) for name, size, words in commands]

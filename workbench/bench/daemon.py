"""The real daemon, in real time, while a simulated walker is guided from place to place.

Set SOAK_MINUTES for a longer run. These are times on the clock, so run it on a machine that is otherwise idle.
"""

import math
import os
import signal
import time
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from device.cues.cue import Priority
from device.cues.vibration import length_ms
from device.daemon.board import Job
from device.daemon.config import Recording
from device.daemon.post import COMPILING_S
from device.daemon.thinking import TROUBLES
from device.dialogue.gestures import STOP
from device.site.store import load_site
from firmware_bridge.audio import BUFFERS_S
from firmware_bridge.readings import SECOND_NS
from workbench.bench.measurement import Measurement
from workbench.daemon_rig.bench_top import BenchTop
from workbench.daemon_rig.faults import part_faults, process_fault, suffer
from workbench.daemon_rig.live_walk import LiveWalk
from workbench.daemon_rig.memory import Held, sampled
from workbench.daemon_rig.wiring import Told
from workbench.install.prepare import prepare
from workbench.simulator.building import make_building
from workbench.simulator.trial import Trial, survey_site
from workbench.simulator.walk import Conditions

BUILDING = 2
SOURCE = "simulated walk, virtual hardware"
LONGEST_JOURNEY_S = 300.0
QUESTION, ANSWER_S = "Where am I?", 4.0
ASKED = (QUESTION, "What is around me?", "What is ahead?", "How far is it?", "Repeat that.", "Battery.", "Help.")
ORDERS = ("Remember this place.", "Speak faster.", "Take me to the nearest toilet.", "Take me to {place}.", "Stop.")
DIRECTIONS = "Go out of the door, turn left, go past the second door on the right, and stop at the end of the corridor."
LONG_DIRECTIONS, LONG_ANSWER_S = " ".join([DIRECTIONS] * 4), 10.0
SAMPLE_S, PEAK_SAMPLE_S = 10.0, 0.1
NAMED_GROWTH_MB = 0.3  # a process that grows by more has its own row
QUIET_S = 1.0  # between faults, for the last words of the one before


def measure(data: Path) -> list[Measurement]:
    with TemporaryDirectory() as folder:
        survey_site(Trial(BUILDING, None, site := Path(folder) / "site", None, Conditions(), is_survey_posed=True))
        return [*under_load(site, float(os.environ.get("SOAK_MINUTES", "2"))), *answers(site), *faults(site)]


def under_load(site: Path, minutes: float) -> list[Measurement]:
    """Images are recorded too, which is the most that the daemon is ever asked to do."""
    with _running(site, Recording(limit_mb=200, images=True), is_probed=True) as walk:
        walk.await_cue("battery", 0, "sound", COMPILING_S)
        greeting = next(told for told in walk.told if told.cue.kind in ("ready", "partly_ready"))
        ready_s = (greeting.t_ns - walk.top.started_ns) / SECOND_NS
        end_s = time.monotonic() + 60 * minutes

        def is_over() -> bool:
            return time.monotonic() > end_s

        places, arrivals = cycle(room.name for room in walk.building.open_rooms), list[bool]()
        with sampled(walk.top.processes()["supervisor"], SAMPLE_S) as memory:
            while not is_over():
                has_arrived = _journey(walk, next(places), is_over)
                if has_arrived or not is_over():
                    arrivals.append(has_arrived)
    frame_ms = frame_to_motor_ms(walk.told, walk.probes, walk.frames_sent_ns)
    phrase_ms = warning_to_sound_ms(walk.told, walk.decided)
    alarms = [told.cue.kind for told in walk.decided if told.cue.kind in TROUBLES.values()]
    frames, soak = f"{len(frame_ms)} frames; {SOURCE}", f"{minutes:g} minutes; {SOURCE}"
    return [
        Measurement(f"daemon: start to '{greeting.cue.kind}'", SOURCE, "s", ready_s),
        Measurement("daemon: depth frame to motor, median", frames, "ms", float(np.median(frame_ms))),
        Measurement("daemon: depth frame to motor, 99th centile", frames, "ms", float(np.percentile(frame_ms, 99))),
        *[
            Measurement(f"daemon: warning to its sound, {name}", f"{len(phrase_ms)} cues", "ms", float(of(phrase_ms)))
            for name, of in (("median", np.median), ("worst", np.max))
            if phrase_ms
        ],
        *_memory_figures(memory, soak),
        Measurement("daemon: journeys that failed", f"of {len(arrivals)}; {SOURCE}", "", arrivals.count(False)),
        Measurement("daemon: parts lost with no cause", ", ".join(sorted(set(alarms))) or soak, "", len(alarms)),
    ]


def _memory_figures(memory: list[Held], source: str) -> Iterator[Measurement]:
    yield Measurement("daemon: memory of all processes, most", source, "MB", max(one.all_mb for one in memory))
    every = {"memory": [one.all_mb for one in memory], "heap": [one.heap_mb for one in memory]}
    each = {name: [one.heaps_mb[name] for one in memory if name in one.heaps_mb] for name in memory[-1].heaps_mb}
    for name, series in (every | each).items():
        quarters = [float(np.median(quarter)) for quarter in np.array_split(series, 4)]
        medians = f"by quarter {', '.join(f'{mb:.1f}' for mb in quarters)}; {source}"
        if name in every or quarters[3] - quarters[1] > NAMED_GROWTH_MB:
            yield Measurement(f"daemon: {name} growth, 2nd quarter to 4th", medians, "MB", quarters[3] - quarters[1])


def _journey(walk: LiveWalk, place: str, is_over: Callable[[], bool]) -> bool:
    """After a failure the walker is carried elsewhere, so that a long run goes on walking with nobody watching."""
    walk.say(QUESTION)
    walk.wait(ANSWER_S)
    with suppress(TimeoutError):
        walk.choose(place)
        if walk.arrives(LONGEST_JOURNEY_S, is_over):
            return True
    walk.carry_elsewhere()
    return False


def answers(site: Path) -> Iterator[Measurement]:
    """From the release of Talk to the first sound of the answer; then the memory that the slow errands take."""
    with _running(site, Recording(), is_probed=False) as walk:
        walk.await_cue("battery", 0, "sound", COMPILING_S)
        walk.choose(walk.building.open_rooms[0].name)
        walk.until(lambda: walk.walker.distance_m > 3, LONGEST_JOURNEY_S)  # by then the position is sure
        walk.await_cue("cancelled", walk.press(STOP), "sound")
        walk.wait(ANSWER_S)  # for the walker to stop, and any warning to end
        delays_s = []
        for command in _commands(walk) * 2:
            walk.wait(QUIET_S)
            walk.say(command)
            delays_s.append(_first_words_s(walk))
        source = f"{len(delays_s)} commands; {SOURCE}"
        yield Measurement("daemon: release to answer, median", source, "s", float(np.median(delays_s)))
        yield Measurement("daemon: release to answer, worst", source, "s", max(delays_s))
        walk.sign = "WET FLOOR"
        walk.pick("Read the sign")
        yield from _errand(walk, "sign")
        walk.pick("Follow directions")
        walk.say(DIRECTIONS)
        yield from _errand(walk, "read_back")
        walk.press(STOP)
        walk.wait(QUIET_S)
        yield _memory_of_hearing(walk, DIRECTIONS, "long talk in place of a command")
        walk.pick("Follow directions")
        yield _memory_of_hearing(walk, LONG_DIRECTIONS, "long dictation")


def _memory_of_hearing(walk: LiveWalk, words: str, name: str) -> Measurement:
    walk.say(words)
    with sampled(walk.top.processes()["supervisor"], PEAK_SAMPLE_S) as memory:
        walk.wait(LONG_ANSWER_S)
    return Measurement(f"daemon: memory of all processes, {name}", SOURCE, "MB", max(one.all_mb for one in memory))


def _commands(walk: LiveWalk) -> list[str]:
    return [command.format(place=walk.building.open_rooms[0].name) for command in ASKED + ORDERS]


def _first_words_s(walk: LiveWalk) -> float:
    """With the sound card's whole buffer. Words from before the recogniser had the sound are no answer."""

    def answered() -> list[Told]:
        return [one for one in walk.told if one.output == "sound" and one.cue.t_ns > walk.released_ns + SECOND_NS // 10]

    return (
        (answered()[0].t_ns - walk.released_ns) / SECOND_NS + BUFFERS_S["output"] if walk.until(answered) else math.inf
    )


def _errand(walk: LiveWalk, kind: str) -> Iterator[Measurement]:
    def told() -> list[Told]:
        return [one for one in walk.told if one.cue.kind == kind]

    with sampled(walk.top.processes()["supervisor"], PEAK_SAMPLE_S) as memory:
        delay_s = (told()[0].t_ns - walk.released_ns) / SECOND_NS if walk.until(told) else math.inf
        walk.until(lambda: any(one.output == "sound" for one in told()))  # the voice is loaded only now
    yield Measurement(f"daemon: release to '{kind}'", SOURCE, "s", delay_s)
    yield Measurement(f"daemon: memory of all processes, '{kind}'", SOURCE, "MB", max(one.all_mb for one in memory))


def faults(site: Path) -> Iterator[Measurement]:
    with _running(site, Recording(), is_probed=False) as walk:
        walk.await_cue("battery", 0)
        for fault in part_faults(walk):
            walk.wait(QUIET_S)
            yield Measurement(f"daemon: told of {fault.name}", SOURCE, "s", suffer(walk, fault))
        for how, name in ((signal.SIGKILL, "killed"), (signal.SIGSTOP, "stopped")):
            delays_s = {}
            for job in (job for job in Job if (job, how) != (Job.SUPERVISOR, signal.SIGKILL)):
                walk.wait(QUIET_S)
                delays_s[job.title] = suffer(walk, process_fault(walk, job, how))
            slowest = max(delays_s, key=delays_s.__getitem__)
            yield Measurement(f"daemon: told of a process {name}, worst", f"the {slowest}", "s", delays_s[slowest])


def frame_to_motor_ms(told: list[Told], probes: list[Told], sent_ns: dict[int, int]) -> list[float]:
    """From a frame's leaving the camera. A probe that waited for a real pattern to end is left out."""
    real = [(t.t_ns, t.t_ns + 1_000_000 * length_ms(t.cue.vibration)) for t in told if t.output == "vibration"]
    delays_ms = []
    for probe in probes:
        before = bisect(real, (probe.t_ns,))
        if not before or real[before - 1][1] < sent_ns[probe.cue.t_ns]:
            delays_ms.append((probe.t_ns - sent_ns[probe.cue.t_ns]) / 1e6)
    return delays_ms


def warning_to_sound_ms(told: list[Told], decided: list[Told]) -> list[float]:
    """With the sound card's whole buffer. One that may have waited for another warning to be spoken is left out."""
    decided_ns = {each.cue: each.t_ns for each in decided if each.cue.priority < Priority.FAULT}
    delays_ms, free_ns = [], 0
    for said in (each for each in told if each.output == "sound" and each.cue in decided_ns):
        if decided_ns[said.cue] > free_ns:
            delays_ms.append((said.t_ns - decided_ns[said.cue]) / 1e6 + 1000 * BUFFERS_S["output"])
        free_ns = said.t_ns + 3 * SECOND_NS
    return delays_ms


@contextmanager
def _running(site: Path, recording: Recording, is_probed: bool) -> Iterator[LiveWalk]:
    walk = LiveWalk(make_building(BUILDING), load_site(site), 1)
    with TemporaryDirectory() as folder, BenchTop(Path(folder), site, walk.settings, recording) as walk.top:
        prepare(walk.top.state)
        walk.rehearse(*_commands(walk), DIRECTIONS, LONG_DIRECTIONS)
        walk.top.switches["probed"] = is_probed
        walk.wait(0.3)
        walk.top.start()
        yield walk

"""The people stage: its cost on real clips, and how well it foresees real pedestrians."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

import numpy as np

from device.people.course import Course, error_of
from device.people.messages import PeopleRequest, PeopleSeen
from device.people.spotter import Spotter
from firmware_bridge.readings import SECOND_NS, CameraFrame
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.people.footage import LEVEL_CAMERA, frames_of
from workbench.simulator.building import make_building

TIMED_S, MEETINGS, MEETING_PLACE = 15.0, 100, 309
SAMPLE_S, SEEN_SAMPLES, AHEAD_SAMPLES = 0.4, 5, 5


def measure(data: Path) -> Iterator[Measurement]:
    costs = [_cost(clip) for clip in sorted((data / "scene/actions/clips").glob("*"))]
    errors = [_foresight(tracks) for tracks in sorted((data / "scene/pedestrians").glob("*.csv.gz"))]
    yield from costs + errors
    yield from _meetings()


def _meetings() -> list[Measurement]:
    from workbench.simulator.people.encounter import pose_networks, touches  # a device has no simulator

    building, source = make_building(MEETING_PLACE), f"{MEETINGS} meetings in a corridor, simulated"
    warned, unwarned = (astuple(touches(building, MEETINGS, eyes)) for eyes in (pose_networks(building), None))
    jobs = ("walks into someone", "is bumped by someone", "bumps into a wall while meeting someone")
    return [
        Measurement(job, source, "times", ours, f"{peer} with nobody seen")
        for job, ours, peer in zip(jobs, warned, unwarned, strict=True)
    ]


def _cost(clip: Path) -> Measurement:
    """A short clip is played back and forth."""
    frames, spotter = list(frames_of(clip, math.radians(70))), Spotter()
    gap_ns = frames[1].t_ns - frames[0].t_ns
    turns, seen = deque(frames + frames[-2:0:-1]), PeopleSeen()

    def watch() -> None:
        nonlocal seen
        for _ in range(round(TIMED_S * SECOND_NS / gap_ns)):
            frame = CameraFrame(seen.t_ns + gap_ns, turns[0].colour, None)
            seen = spotter.spot(PeopleRequest(frame, LEVEL_CAMERA, seen))
            turns.rotate(-1)

    cost_s = cpu_seconds(watch, repeats=1) / TIMED_S
    return Measurement("people found, followed and their actions", f"{clip.stem}, real", "CPU s a second", cost_s)


def _foresight(path: Path) -> Measurement:
    """From 2 s of each track, with the error of a sighting by depth at 4 m."""
    rows, rng = np.loadtxt(path, delimiter=",", skiprows=1), np.random.default_rng(0)
    error, misses_m = error_of(np.array([4.0, 0, 0]), by_depth=True), []
    for track in (rows[rows[:, 1] == number, 2:] for number in np.unique(rows[:, 1])):
        if len(track) >= SEEN_SAMPLES + AHEAD_SAMPLES:
            seen = track[:SEEN_SAMPLES] + rng.multivariate_normal((0, 0), error, SEEN_SAMPLES)
            course, truth = Course.starting(seen[0], error), track[SEEN_SAMPLES + AHEAD_SAMPLES - 1]
            for position in seen[1:]:
                course = course.after(SAMPLE_S).seen_at(position, error)
            guesses = course.after(AHEAD_SAMPLES * SAMPLE_S).position, seen[-1] + AHEAD_SAMPLES * (seen[-1] - seen[-2])
            misses_m.append([math.dist(guess, truth) for guess in guesses])
    ours_m, peer_m = np.mean(misses_m, axis=0)
    source = f"{path.name.split('.')[0]}, real tracks with simulated noise"
    return Measurement("where a pedestrian is in 2 s", source, "m, mean error", ours_m, "the last step kept up", peer_m)

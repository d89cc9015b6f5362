"""A log's readings, through today's engine."""

import math
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from tqdm import tqdm

from device.cues.cue import Cue
from device.dialogue.messages import Errand, Report
from device.engine import Engine
from device.locate.messages import FixRequest, FixResult
from device.log.reader import Log
from device.log.topics import LoggedPose
from device.runner import InlineRunner
from device.site.model import Site
from device.surveying.messages import Named
from firmware_bridge.readings import SECOND_NS, GoTo, Reading, Tick
from workbench.report.record import EstimatedPoint, TruePoint, WalkRecord

STRIDE_M = 0.5  # distance is summed in steps this long, so that the sway of standing adds nothing


@dataclass(slots=True)
class Replay:
    """Paths are in the site's frame; without a site, the estimate is in `odom` and there is no truth to compare."""

    cues: list[Cue] = field(default_factory=list)
    recorded: list[Cue] = field(default_factory=list)
    truth: list[TruePoint] = field(default_factory=list)
    estimates: list[EstimatedPoint] = field(default_factory=list)
    goal: str | None = None
    start_ns: int | None = None
    end_ns: int = 0
    ticks: int = 0
    fixes: int = 0
    distance_m: float = 0.0
    has_site: bool = False
    complete: bool = False
    images: bool = True  # without them the engine cannot say what it said, so cues and estimates are those recorded
    is_repeatable: bool = True  # nor can it in a survey's log, which begins after the engine did

    def first_difference(self) -> tuple[Cue | None, Cue | None] | None:
        """The first recorded and replayed cues that differ."""
        # A log that was cut may end between a reading and its cues.
        cues = self.cues if self.complete else self.cues[: len(self.recorded)]
        return next((pair for pair in zip_longest(self.recorded, cues) if pair[0] != pair[1]), None)

    def figures(self) -> dict[str, Any]:
        sure = sum(point.sure for point in self.estimates)
        located = (
            {"fixes": self.fixes, "sure_share": round(sure / max(self.ticks, 1), 3)}
            if self.has_site and self.images
            else {}
        )
        return {
            "duration_s": round((self.end_ns - (self.start_ns or 0)) / SECOND_NS, 3),
            "distance_m": round(self.distance_m, 2),
            **located,
            "log_complete": self.complete,
            "has_images": self.images,
            "same_as_recorded": self.first_difference() is None if self.recorded and self.is_repeatable else None,
        }

    def record(self, title: str) -> WalkRecord:
        figures, truth = self.figures(), self.truth if self.has_site else None
        return WalkRecord(title, figures, self.cues, truth, self.estimates, self.goal, start_ns=self.start_ns or 0)


class _CountingEngine(Engine):
    fixes = 0

    def step(self, message: Reading | FixResult | Report) -> list[Cue | FixRequest | Errand]:
        self.fixes += isinstance(message, FixResult) and bool(message.fixes)
        return super().step(message)


def replay(log: Log, site: Site | None) -> Replay:
    runner, result = (
        InlineRunner(site, log.header.settings),
        Replay(has_site=site is not None, images=log.header.images),
    )
    runner.engine = engine = _CountingEngine(site, log.header.settings, log.header.saved_places)
    last_stride = None
    for item in tqdm(log, "Replaying", unit=" items", disable=None, leave=False):
        if isinstance(item, Cue):
            result.recorded.append(item)
        elif isinstance(item, LoggedPose):
            x_m, y_m = item.site_from_camera[:2, 3].tolist()
            if item.name == "truth":
                result.truth.append(TruePoint(item.t_ns, x_m, y_m))
            elif not result.images and result.has_site:
                result.estimates.append(EstimatedPoint(item.t_ns, x_m, y_m, 0.0, True))
        elif not isinstance(item, Named):
            result.cues += runner.feed(item)
        if isinstance(item, GoTo):
            result.goal = item.place
        if isinstance(item, Tick):
            result.start_ns = item.t_ns if result.start_ns is None else result.start_ns
            result.end_ns, result.ticks = item.t_ns, result.ticks + 1
            if point := _estimate(runner, item.t_ns, result.has_site):
                result.estimates.append(point)
            if motion := runner.engine.motion:
                here = motion.position[:2].tolist()
                last_stride = last_stride or here
                if (moved_m := math.dist(here, last_stride)) >= STRIDE_M:
                    result.distance_m, last_stride = result.distance_m + moved_m, here
    result.complete, result.fixes = log.complete, engine.fixes
    result.is_repeatable = result.images and not log.header.survey
    result.cues = result.cues if result.is_repeatable else result.recorded
    return result


def _estimate(runner: InlineRunner, t_ns: int, has_site: bool) -> EstimatedPoint | None:
    if estimate := runner.estimate:
        x_m, y_m = estimate.site_from_camera[:2, 3].tolist()
        return EstimatedPoint(t_ns, x_m, y_m, estimate.sigma_m, bool(estimate.sure))
    if not has_site and (motion := runner.engine.motion):
        return EstimatedPoint(t_ns, motion.position[0], motion.position[1], math.sqrt(motion.drift_m2), True)
    return None

"""A log's readings, through today's engine."""

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from tqdm import tqdm

from device.cues.cue import Cue
from device.geometry import Transform
from device.log.reader import Log
from device.log.topics import Item, LoggedPose, LoggedVoxels
from device.site.model import Site
from device.surveying.messages import Named
from firmware_bridge.readings import SECOND_NS, CameraFrame, GoTo, Tick
from workbench.logs.differences import Difference, differences
from workbench.logs.probe import Probe
from workbench.report.record import EstimatedPoint, TruePoint, View, WalkRecord
from workbench.report.views import thumbnail

STRIDE_M = 0.5  # distance is summed in steps this long, so that the sway of standing adds nothing
VIEW_NS, VOXELS_NS = 2 * SECOND_NS, SECOND_NS // 2


@dataclass(slots=True)
class Replay:
    """Paths are in the site's frame; without a site, the estimate is in `odom` and there is no truth to compare."""

    has_site: bool
    images: bool  # without them the engine cannot say what it said, so cues and estimates are those recorded
    is_repeatable: bool  # nor can it in a survey's log, which begins after the engine did
    cues: list[Cue] = field(default_factory=list)
    recorded: list[Cue] = field(default_factory=list)
    truth: list[TruePoint] = field(default_factory=list)
    estimates: list[EstimatedPoint] = field(default_factory=list)
    poses: dict[int, Transform] = field(default_factory=dict)  # of the camera, while sure
    views: list[View] = field(default_factory=list)
    fixes_ns: list[int] = field(default_factory=list)
    cpu_s: dict[str, list[float]] = field(default_factory=dict)
    goal: str | None = None
    start_ns: int = 0  # of the log
    first_ns: int = 0  # of the part that was asked for
    end_ns: int = 0
    ticks: int = 0
    distance_m: float = 0.0
    complete: bool = False
    has_recorded_cues: bool = False

    def differences(self) -> list[Difference] | None:
        """None where there is nothing to compare."""
        return differences(self.recorded, self.cues) if self.has_recorded_cues and self.is_repeatable else None

    def figures(self) -> dict[str, Any]:
        sure, found = sum(point.sure for point in self.estimates), self.differences()
        located = {"fixes": len(self.fixes_ns), "sure_share": round(sure / max(self.ticks, 1), 3)}
        return {
            "duration_s": round((self.end_ns - self.first_ns) / SECOND_NS, 3),
            "distance_m": round(self.distance_m, 2),
            **(located if self.has_site and self.images else {}),
            "log_complete": self.complete,
            "has_images": self.images,
            "same_as_recorded": None if found is None else not found,
        }

    def record(self, title: str) -> WalkRecord:
        truth = self.truth if self.has_site else None
        walk = WalkRecord(title, self.figures(), self.cues, truth, self.estimates, self.goal)
        return replace(walk, start_ns=self.start_ns, views=self.views, fixes_ns=self.fixes_ns, cpu_s=self.cpu_s)


class Replayer:
    """The engine always runs from the log's start, so that the part that is asked for is met as it was on the day."""

    def __init__(
        self,
        log: Log,
        site: Site | None,
        part_s: tuple[float, float] = (0, math.inf),
        keep: Callable[[Item], None] | None = None,
        wants_views: bool = False,
    ) -> None:
        """`keep` is given a new log's items: the readings as they were fed, and today's cues, poses and voxels."""
        self._log, self._part_s, self._keep, self._wants_views = log, part_s, keep, wants_views
        self._probe, images = Probe(site, log.header), log.header.images
        self._result = Replay(site is not None, images, images and not log.header.survey)
        self._elapsed_s: float | None = None
        self._last_stride: list[float] | None = None
        self._voxels_ns = 0

    def run(self, items: Iterable[Item]) -> Replay:
        result = self._result
        with closing(self._probe):
            reaches_the_end = self._take_part(items)
        result.complete = self._log.complete or not reaches_the_end
        if not result.is_repeatable:
            result.cues = result.recorded
        elif not result.complete and result.has_recorded_cues:  # it may end between a reading and its cues
            result.cues = [cue for cue in result.cues if cue.t_ns < result.end_ns or cue in result.recorded]
        result.fixes_ns = [t_ns for t_ns in self._probe.fixes_ns if t_ns >= result.first_ns or not self._part_s[0]]
        result.cpu_s = dict(self._probe.cpu_s)
        return result

    def _take_part(self, items: Iterable[Item]) -> bool:
        """False if the part that was asked for ends before they do."""
        result = self._result
        for item in tqdm(items, "Replaying", unit=" items", disable=None, leave=False):
            if isinstance(item, Tick):
                result.start_ns = item.t_ns if self._elapsed_s is None else result.start_ns
                self._elapsed_s = (item.t_ns - result.start_ns) / SECOND_NS
                if self._elapsed_s > self._part_s[1]:
                    return False
            self._take(item)
        return True

    def _take(self, item: Item) -> None:
        result, is_wanted = self._result, (self._elapsed_s or 0) >= self._part_s[0]
        if isinstance(item, Cue):
            result.has_recorded_cues = True
            result.recorded += [item] * is_wanted
        elif isinstance(item, LoggedPose):
            if is_wanted:
                self._note_logged(item)
            self._emit(*[item] * (item.name == "truth"))
        elif not isinstance(item, Named | LoggedVoxels):
            cues = self._probe.feed(item)
            result.cues += cues * is_wanted
            self._emit(item, *cues)
        result.goal = item.place if isinstance(item, GoTo) else result.goal
        if is_wanted and isinstance(item, Tick):
            self._note_tick(item.t_ns)
        elif is_wanted and self._wants_views and isinstance(item, CameraFrame):
            is_due = not result.views or item.t_ns - result.views[-1].t_ns >= VIEW_NS
            if is_due and item.colour:
                result.views.append(View(item.t_ns, thumbnail(item.colour)))

    def _emit(self, *items: Item) -> None:
        if self._keep:
            for item in items:
                self._keep(item)

    def _note_logged(self, pose: LoggedPose) -> None:
        if pose.name == "truth":
            self._result.truth.append(TruePoint(pose.t_ns, *pose.site_from_camera[:2, 3].tolist()))
        elif not self._result.images and self._result.has_site:
            self._note_estimate(pose.t_ns, pose.site_from_camera, 0.0, True)

    def _note_tick(self, t_ns: int) -> None:
        result, engine = self._result, self._probe.engine
        result.first_ns, result.end_ns, result.ticks = result.first_ns if result.ticks else t_ns, t_ns, result.ticks + 1
        result.goal = engine.destination or result.goal
        if (motion := engine.motion) is None:
            return
        if estimate := engine.estimate:
            self._note_estimate(t_ns, estimate.site_from_camera, estimate.sigma_m, bool(estimate.sure))
        elif not result.has_site:
            self._note_estimate(t_ns, motion.odom_from_camera, math.sqrt(motion.drift_m2), True)
        here = motion.position[:2].tolist()
        self._last_stride = self._last_stride or here
        if (moved_m := math.dist(here, self._last_stride)) >= STRIDE_M:
            result.distance_m, self._last_stride = result.distance_m + moved_m, here
        if self._keep and t_ns in result.poses and t_ns - self._voxels_ns >= VOXELS_NS:
            self._voxels_ns = t_ns
            self._keep(LoggedVoxels(t_ns, engine.voxels(result.poses[t_ns])))

    def _note_estimate(self, t_ns: int, pose: Transform, sigma_m: float, sure: bool) -> None:
        x_m, y_m, z_m = pose[:3, 3].tolist()
        self._result.estimates.append(EstimatedPoint(t_ns, x_m, y_m, sigma_m, sure, z_m))
        if sure:
            self._result.poses[t_ns] = pose
            self._emit(LoggedPose("estimate", t_ns, pose))

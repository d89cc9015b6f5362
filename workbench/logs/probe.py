"""The engine as replay runs it, with a note of what each stage took and of when the camera gave a fix."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from device.cues.cue import Cue
from device.dialogue.messages import Errand, Report
from device.locate.messages import FixRequest, FixResult
from device.log.header import LogHeader
from device.people.messages import PeopleRequest, PeopleSeen
from device.runner import InlineRunner
from device.site.model import Site
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu, Reading, Tick

STAGES = {
    FootImu: "Foot tracking",
    BodyImu: "Body IMU",
    CameraFrame: "Depth: odometry and hazards",
    FixResult: "Fusion",
    PeopleSeen: "People",
    Tick: "Guidance",
}

T = TypeVar("T")


class Probe(InlineRunner):
    def __init__(self, site: Site | None, header: LogHeader) -> None:
        super().__init__(site, header.settings, header.saved_places)
        self.cpu_s: dict[str, list[float]] = defaultdict(list)  # of each call
        self.fixes_ns: list[int] = []

    def _step(
        self, message: Reading | FixResult | PeopleSeen | Report
    ) -> list[Cue | FixRequest | PeopleRequest | Errand]:
        if isinstance(message, FixResult) and message.fixes:
            self.fixes_ns.append(message.t_ns)
        return self._timed(STAGES.get(type(message), "Dialogue"), lambda: InlineRunner._step(self, message))

    def _locate(self, request: FixRequest) -> FixResult:
        return self._timed("Camera fix", lambda: InlineRunner._locate(self, request))

    def _timed(self, stage: str, work: Callable[[], T]) -> T:
        began_s = time.process_time()
        result = work()
        self.cpu_s[stage].append(time.process_time() - began_s)
        return result

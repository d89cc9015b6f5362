"""The engine as replay runs it, with a note of what each stage took and of when the camera gave a fix.

Each slow stage works in its own thread meanwhile. Its answer is fetched when it is due, so the cues are the same.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from device.cues.cue import Cue
from device.dialogue.messages import Errand, Report
from device.locate.messages import FixRequest, FixResult
from device.log.header import LogHeader
from device.people.messages import PeopleRequest, PeopleSeen
from device.runner import Answer, Asked, InlineRunner
from device.site.model import Site
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu, Reading, Tick

STAGES = {
    FootImu: "Foot tracking",
    BodyImu: "Body IMU",
    CameraFrame: "Depth: odometry and hazards",
    FixResult: "Fusion",
    PeopleSeen: "Guidance",
    FixRequest: "Camera fix",
    PeopleRequest: "People",
    Tick: "Guidance",
}


class Probe(InlineRunner):
    def __init__(self, site: Site | None, header: LogHeader) -> None:
        super().__init__(site, header.settings, header.saved_places)
        self._helpers: dict[type, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))  # for each stage
        self.cpu_s: dict[str, list[float]] = defaultdict(list)  # of each call
        self.fixes_ns: list[int] = []

    def close(self) -> None:
        for helper in self._helpers.values():
            helper.shutdown()

    def _step(
        self, message: Reading | FixResult | PeopleSeen | Report
    ) -> list[Cue | FixRequest | PeopleRequest | Errand]:
        if isinstance(message, FixResult) and message.fixes:
            self.fixes_ns.append(message.t_ns)
        return self._timed(super()._step, message)

    def _begin(self, stage: Callable[[Asked], Answer], request: Asked) -> Callable[[], Answer]:
        return self._helpers[type(request)].submit(self._timed, stage, request).result

    def _timed(self, work: Callable[[Any], Answer], message: Any) -> Answer:
        began_s = time.thread_time()
        result = work(message)
        self.cpu_s[STAGES.get(type(message), "Dialogue")].append(time.thread_time() - began_s)
        return result

"""The engine with its slow stage run in line, each result held back by the time that a device would take.

The dialogue's errands are not run, since a log holds their reports, but for finding objects away from a device.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from device.cues.cue import Cue
from device.dialogue.clerk import find_objects
from device.dialogue.messages import Errand, FindObjects, ObjectsFound, Report
from device.engine import Engine, Estimate
from device.locate.messages import FixRequest, FixResult
from device.people.messages import PeopleRequest, PeopleSeen
from device.people.spotter import Spotter
from device.rooms.classifier import camera_stage
from device.settings import Settings
from device.site.model import Place, Site
from firmware_bridge.readings import FixArrived, Reading, SwitchedOn, Tick

# Estimates for a Raspberry Pi 5, from the frame's stamp.
TRACKING_DELAY_NS = 200_000_000
SEARCH_DELAY_NS = 400_000_000
PEOPLE_DELAY_NS = 200_000_000
OBJECTS_DELAY_NS = 300_000_000

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")


class InlineRunner:
    def __init__(self, site: Site | None, settings: Settings, saved_places: Iterable[Place] = ()) -> None:
        self.engine = Engine(site, settings, saved_places)
        self._locator = camera_stage(site) if site else None
        self._pending: tuple[int, Callable[[], FixResult]] | None = None
        self._spotter = Spotter()
        self._seen: tuple[int, Callable[[], PeopleSeen]] | None = None
        self._found: ObjectsFound | None = None
        self._is_from_device = False

    @property
    def estimate(self) -> Estimate | None:
        return self.engine.estimate

    def feed(self, reading: Reading | Report) -> list[Cue]:
        outputs = []
        self._is_from_device |= isinstance(reading, SwitchedOn)
        if self._pending and self._is_due(reading, self._pending[0]):
            outputs, self._pending = self._step(self._pending[1]()), None
        if self._seen and isinstance(reading, Tick) and reading.t_ns >= self._seen[0]:
            outputs, self._seen = outputs + self._step(self._seen[1]()), None
        if self._found and isinstance(reading, Tick) and reading.t_ns >= self._found.t_ns + OBJECTS_DELAY_NS:
            outputs, self._found = outputs + self._step(self._found), None
        cues = []
        for output in outputs + self._step(reading):
            if isinstance(output, Cue):
                cues.append(output)
            elif isinstance(output, PeopleRequest):
                self._seen = (output.frame.t_ns + PEOPLE_DELAY_NS, self._begin(self._spotter.spot, output))
            elif isinstance(output, FindObjects) and not self._is_from_device:
                self._found = find_objects(output)
            elif self._locator and isinstance(output, FixRequest):
                delay_ns = SEARCH_DELAY_NS if output.search else TRACKING_DELAY_NS
                self._pending = (output.frame.t_ns + delay_ns, self._begin(self._locator.locate, output))
        return cues

    def _step(
        self, message: Reading | FixResult | PeopleSeen | Report
    ) -> list[Cue | FixRequest | PeopleRequest | Errand]:
        return self.engine.step(message)

    def _begin(self, stage: Callable[[Asked], Answer], request: Asked) -> Callable[[], Answer]:
        """Gives what fetches the answer once it is due, so that replay can work it out on another core meanwhile."""
        answer = stage(request)
        return lambda: answer

    def _is_due(self, reading: Reading | Report, modelled_ns: int) -> bool:
        """A device's log says when each fix really came."""
        if self._is_from_device:
            return isinstance(reading, FixArrived)
        return isinstance(reading, Tick) and reading.t_ns >= modelled_ns

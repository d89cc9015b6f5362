"""Finding which of a device's other sites the wearer is in. It runs beside the camera stage, unseen by the engine."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from device.fusion.rivals import Rivals, is_another_view
from device.locate.backbone import Backbone
from device.locate.excerpt import load_excerpt
from device.locate.locator import CORNERS, Locator
from device.locate.messages import FixRequest, FixResult
from device.locate.sight import look, roll_of
from device.site.description import FILE_NAME, read_description
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

FRAMES, FEWEST_FRAMES = 4, 3  # tried in each site
LEAST_PROOF = 2.0  # an excerpt holds fewer look-alikes than its site, so more of a view seems unique
LEAD = 2.0  # over the evidence for the site that is loaded
FIRST_PAUSE_NS, LONGEST_PAUSE_NS = SECOND_NS, 30 * SECOND_NS
ONCE_KNOWN_NS = 15 * SECOND_NS  # a wearer who has just been lost has not left the building


class Scout:
    """In a round, the same few frames are tried in every site, one site after each of the engine's own requests."""

    def __init__(self, others: Sequence[Path]) -> None:
        self._others, self._backbone = list(others), Backbone()
        self._recent: deque[tuple[FixRequest, FixResult]] = deque(maxlen=FRAMES)
        self._round: list[FixRequest] = []
        self._unvisited: list[Path] = []
        self._best: tuple[float, Path | None] = (0.0, None)
        self._due_ns, self._pause_ns = 0, FIRST_PAUSE_NS
        self._has_news = True

    def consider(self, request: FixRequest, result: FixResult) -> Path | None:
        """Take the loaded site's answer to a request. Gives the folder of a site that should replace it."""
        now_ns = request.frame.t_ns
        if request.lost_at is None:
            self._recent.clear()
            self._unvisited, self._due_ns, self._pause_ns = [], now_ns + ONCE_KNOWN_NS, FIRST_PAUSE_NS
            return None
        if len(self._recent) < FEWEST_FRAMES or is_another_view(request.lost_at, self._recent[-1][0].lost_at):
            self._recent.append((request, result))
            self._has_news = True
        if not self._unvisited and self._has_news and now_ns >= self._due_ns and len(self._recent) >= FEWEST_FRAMES:
            self._round, self._unvisited, self._has_news = [one for one, _ in self._recent], [*self._others], False
            self._best = LEAD * _evidence([answer for _, answer in self._recent]), None
        if not self._unvisited:
            return None
        folder = self._unvisited.pop(0)
        with suppress(InputError, OSError):  # damaged, or a site of rooms alone
            self._best = max(self._best, (self._visit(folder), folder), key=lambda tried: tried[0])
        if self._unvisited:
            return None
        self._due_ns, self._pause_ns = now_ns + self._pause_ns, min(2 * self._pause_ns, LONGEST_PAUSE_NS)
        return self._best[1]

    def _visit(self, folder: Path) -> float:
        """The evidence for a site in which the round's frames prove a position, and otherwise 0."""
        sights = [look(one.frame.colour, one.frame.depth, CORNERS) for one in self._round if one.frame.colour]
        rolls_rad = [0.0 if one.up_in_camera is None else roll_of(one.up_in_camera) for one in self._round]
        features = [self._backbone.features(one.pixels, roll) for one, roll in zip(sights, rolls_rad, strict=True)]
        locator = Locator(load_excerpt(folder / read_description(folder / FILE_NAME).survey, features))
        rivals, results = Rivals(), []
        for sight, request in zip(sights, self._round, strict=True):
            assert request.lost_at
            results.append(locator.locate_sight(sight, FixRequest(request.frame, up_in_camera=request.up_in_camera)))
            rivals.add(request.lost_at, results[-1].fixes)
        is_proved = any(rival.fixes > 1 and rival.proof >= LEAST_PROOF for rival in rivals.ranked)
        return _evidence(results) if is_proved else 0.0


def _evidence(results: Sequence[FixResult]) -> float:
    return sum(result.fixes[0].evidence for result in results if result.fixes)

"""Having the live map searched for objects before an answer is given. The answer comes even if the search does not."""

from collections.abc import Callable, Sequence

import numpy as np

from device.cues.cue import Cue
from device.dialogue.messages import Errand, FindObjects, ObjectsFound
from device.guide.lookout import Lookout
from device.health import Health
from device.objects.kinds import Object
from firmware_bridge.readings import SECOND_NS

PATIENCE_NS = 3 * SECOND_NS // 2

Answer = Callable[[Sequence[Object] | None, int], list[Cue]]  # given what was found, or None for no look, and the time


class Noticing:
    def __init__(self, lookout: Lookout, health: Health, send: Callable[[Errand], object]) -> None:
        self._lookout, self._health, self._send = lookout, health, send
        self._waiting: tuple[int, Answer] | None = None

    def look(self, answer: Answer, now_ns: int) -> list[Cue]:
        detector = self._lookout.detector
        if self._health.is_blind or detector.camera_above_floor_m is None:
            return answer(None, now_ns)
        if not len(points := np.vstack([detector.surroundings.obstacles, detector.surroundings.stairs])):
            return answer((), now_ns)
        self._waiting = now_ns, answer
        self._send(FindObjects(now_ns, points.astype(np.float32)))
        return []

    def receive(self, found: ObjectsFound, now_ns: int) -> list[Cue]:
        return self._answered(found.objects, now_ns) if self._waiting and self._waiting[0] == found.t_ns else []

    def tick(self, now_ns: int) -> list[Cue]:
        return self._answered(None, now_ns) if self._waiting and now_ns > self._waiting[0] + PATIENCE_NS else []

    def give_up(self) -> None:
        self._waiting = None

    def _answered(self, seen: Sequence[Object] | None, now_ns: int) -> list[Cue]:
        assert self._waiting
        answer, self._waiting = self._waiting[1], None
        return answer(seen, now_ns)

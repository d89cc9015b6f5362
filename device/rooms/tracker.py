"""The room that the wearer is in now."""

import math
from collections.abc import Sequence

import numpy as np

from device.geometry import Array
from device.guide.whereabouts import Whereabouts
from device.locate.messages import FixResult, Guess
from device.rooms.plan import RoomPlan
from device.rooms.smoothing import RoomFilter
from device.site.model import Site, floor_under
from firmware_bridge.readings import SECOND_NS

FRESH_NS = 4 * SECOND_NS  # a wearer can leave a room in this time
THRESHOLD_M = 0.3  # someone who stands in a doorway does not keep changing rooms
# A place that fits no features is less likely to be the site's than the regressor thinks.
UNCONFIRMED_DOUBT = 50.0


class RoomTracker:
    """`room` is a name, or empty outside the named rooms, or None when nothing tells."""

    def __init__(self, site: Site | None) -> None:
        self._floors = site.floors if site else ()
        self._plan = RoomPlan(site) if site and site.floors else None
        self.names = self._plan.names if self._plan else site.room_head.names if site and site.room_head else ()
        self._seen: tuple[int, RoomFilter] | None = None
        self._entered_at: Array | None = None
        self._placed: str | None = None
        self.room: str | None = None

    def see(self, result: FixResult) -> None:
        if self._placed is not None or not (self.names and (result.rooms or result.proposals)):
            return
        rooms = self._fresh(result.t_ns) or RoomFilter(len(self.names))
        rooms.add(np.array(result.rooms) if result.rooms else self._chances(result.proposals))
        self._seen = result.t_ns, rooms

    def update(self, now_ns: int, here: Whereabouts, candidates: Sequence[Array] = ()) -> str | None:
        if self._plan and here.floor and here.wearer:
            self._place(self._plan.at(here.floor.name, here.wearer.position), here.wearer.position)
            self._seen, self.room = None, self._placed
            return self.room
        self._placed = self._entered_at = self.room = None
        if self._plan and len(agreed := {self._room_under(camera) for camera in candidates}) == 1:
            self.room = agreed.pop()  # as in a lift, or a corridor that is the same on every floor
        elif rooms := self._fresh(now_ns):
            # On a plan, to name no room would say "in a corridor", which images that fit nothing do not show.
            self.room = self.names[rooms.room] if rooms.room is not None else None if self._plan else ""
        return self.room

    def _place(self, room: str | None, position: Array) -> None:
        if self._entered_at is not None and math.dist(position, self._entered_at) > THRESHOLD_M:
            self._entered_at = None
        if room is not None and room != self._placed and self._entered_at is None:
            self._placed, self._entered_at = room, None if self._placed is None else position

    def _room_under(self, camera: Array) -> str | None:
        assert self._plan
        return self._plan.at(floor_under(self._floors, camera[2]).name, camera)

    def _fresh(self, now_ns: int) -> RoomFilter | None:
        return self._seen[1] if self._seen and now_ns - self._seen[0] < FRESH_NS else None

    def _chances(self, proposals: tuple[Guess, ...]) -> Array:
        """On a mapped site the regressor is the classifier: each pose that it proposes votes for its room."""
        chances, total = np.zeros(len(self.names)), sum(guess.weight for guess in proposals)
        for guess in proposals:
            if name := self._room_under(guess.site_from_camera[:3, 3]):
                chances[self.names.index(name)] += guess.weight
        return chances / (total + UNCONFIRMED_DOUBT * max(1 - total, 0))

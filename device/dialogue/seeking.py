"""Finding a chair, or another object: the nearest free one, the way to it, and a second look on arriving."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.cues.words import words
from device.describe.objects import in_full, objects_about
from device.dialogue.looking import Looking
from device.dialogue.noticing import Noticing
from device.dialogue.travel import nearest_by_walk
from device.geometry import invert
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.guide.planner import SQUEEZE_M
from device.guide.wearer import wearer_in
from device.objects.kinds import Object, moved
from device.objects.known import is_same
from device.settings import Settings
from device.site.model import Place

# The spot has more room than the gap that it leaves, so no wall can lie between it and the object.
STANDING_OFF_M, STANDING_ROOM_M = 0.45, SQUEEZE_M + 0.08
ONLY_FROM_THE_FRONT = ("sofa", "cabinet", "stairs")
MOST_CONSIDERED = 12
SHIFTED_M = 1.2  # on arrival, one that is seen this near to where it was expected will do


class Seeking:
    def __init__(self, guide: Guide, lookout: Lookout, looking: Looking, noticing: Noticing) -> None:
        self._guide, self._lookout, self._looking, self._noticing = guide, lookout, looking, noticing
        self._goal: tuple[Place, Object] | None = None  # in the site's frame
        self._has_arrived = False

    def find(self, kind: str, settings: Settings, now_ns: int) -> list[Cue]:
        return self._noticing.look(partial(self._choose, kind, settings), now_ns)

    def overhear(self, cue: Cue) -> None:
        self._has_arrived |= self._goal is not None and cue.kind == "arrived"

    def tick(self, settings: Settings, now_ns: int) -> list[Cue]:
        if self._goal is None or self._guide.destination is self._goal[0]:
            return []
        sought, has_arrived = self._goal[1], self._has_arrived
        self._goal, self._has_arrived = None, False
        return self._noticing.look(partial(self._present, sought, settings), now_ns) if has_arrived else []

    def _choose(self, kind: str, settings: Settings, seen: Sequence[Object] | None, now_ns: int) -> list[Cue]:
        here, motion = self._guide.whereabouts, self._looking.motion
        known = objects_about(here, self._lookout, motion, seen or ()) if motion else []
        known = [one for one in known if one.kind == kind]
        if motion is None or not (free := [one for one in known if not one.taken]):
            why = "none_free" if known else "cannot_look" if seen is None and not here.wearer else "none_found"
            return [make_cue(why, now_ns, object=words(f"kind_{kind}"))]
        wearer = wearer_in(motion)
        free.sort(key=lambda one: float(one.gap_m(wearer.position)))
        if here.site_from_odom is not None and not here.is_between_floors:
            on_site = [moved(one, here.site_from_odom) for one in free[:MOST_CONSIDERED]]
            goals = {place: one for one in on_site if (place := self._place_by(one))}
            if best := nearest_by_walk(self._guide, list(goals)):
                self._goal, self._has_arrived = (best, goals[best]), False
                return self._guide.lead_to(now_ns, best, facing=goals[best].position)
        # With no way to it, only what the camera has seen is pointed out: the site's may lie beyond a wall.
        if in_sight := _in_sight(free, seen):
            return self._looking.answer("found", [*in_full(in_sight[0], wearer, settings), words("not_led")], now_ns)
        return [make_cue("none_in_reach", now_ns)]

    def _present(self, sought: Object, settings: Settings, seen: Sequence[Object] | None, now_ns: int) -> list[Cue]:
        site_from_odom, motion = self._guide.whereabouts.site_from_odom, self._looking.motion
        if site_from_odom is None or motion is None:
            return []
        expected = moved(sought, invert(site_from_odom))
        known = objects_about(self._guide.whereabouts, self._lookout, motion, seen or (), [sought])
        there = [one for one in known if one.kind == sought.kind and expected.gap_m(one.position) < SHIFTED_M]
        wearer = wearer_in(motion)
        if in_sight := _in_sight(there, seen):
            told = in_full(
                min(in_sight, key=lambda one: (one.taken, math.dist(one.position, expected.position))), wearer, settings
            )
        elif there:  # chairs are moved and turned every day
            told = [*in_full(replace(there[0], front_known=False), wearer, settings), words("out_of_sight")]
        else:
            return [make_cue("not_there", now_ns)]
        return self._looking.answer("found", told, now_ns)

    def _place_by(self, one: Object) -> Place | None:
        """Where to stand: at its front if there is room, and else at the side that is nearest to the wearer."""
        here = self._guide.whereabouts
        assert here.floor
        assert here.terrain
        assert here.wearer
        position, corners = here.wearer.position, one.corners
        outwards = (corners + np.roll(corners, -1, axis=0)) / 2 - one.position
        spots = list(one.position + outwards * (1 + STANDING_OFF_M / np.linalg.norm(outwards, axis=1, keepdims=True)))
        by_nearness = sorted(spots, key=lambda spot: math.dist(spot, position))
        if one.front_known:
            by_nearness = spots[:1] + by_nearness * (one.kind not in ONLY_FROM_THE_FRONT)
        spot = next((spot for spot in by_nearness if here.terrain.clearance_at(spot) > STANDING_ROOM_M), None)
        if spot is None:
            return None
        return Place(words("the_object", object=words(f"kind_{one.kind}")), here.floor.name, *spot.round(2).tolist())


def _in_sight(known: list[Object], seen: Sequence[Object] | None) -> list[Object]:
    return [one for one in known if any(other.sure and is_same(one, other) for other in seen or ())]

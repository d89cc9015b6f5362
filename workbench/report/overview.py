"""Many walks at once, for a site's manager: time in each room, the routes taken, and where there was trouble."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from device.cues.cue import Cue, Priority
from device.site.model import Site
from workbench.report.floors import Stay
from workbench.report.record import WalkRecord
from workbench.report.transcript import clock

LOST = (
    *("position_lost", "position_unknown", "lining_up", "lost_at_steps", "lost_at_obstacle"),
    *("blocked", "no_route", "hemmed_in", "door_shut", "detour"),
)
ROUTINE = ("stop", "halt")
ENDINGS = ("arrived", "cancelled", "destination")
NEAR_NS = 30_000_000_000  # a wearer who is lost is put where they last were, or next are, within this time


class Table(NamedTuple):
    caption: str
    heads: tuple[str, ...]
    rows: list[tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class Visit:
    walk: WalkRecord
    stays: list[Stay]

    def where(self, t_ns: int, site: Site) -> str:
        after = bisect_right(self.stays, t_ns, key=lambda stay: stay.start_ns)
        near = (stay for stay in self.stays[max(after - 1, 0) : after + 1] if stay.start_ns - NEAR_NS < t_ns)
        stay = next((stay for stay in near if t_ns < stay.end_ns + NEAR_NS), None)
        return room_words(stay, site) if stay else "not known"


def room_words(stay: Stay, site: Site) -> str:
    return stay.room or "corridors" + f", {stay.floor}" * (len(site.floors) > 1)


def trouble_of(cue: Cue) -> str | None:
    if cue.kind in LOST:
        return "lost"
    return "warned" if cue.priority < Priority.FAULT and cue.kind not in ROUTINE and cue.text else None


def tables(visits: Sequence[Visit], site: Site) -> list[Table]:
    spent_ns, walks, troubles = Counter[str](), Counter[str](), Counter[tuple[str, str | None]]()
    routes: dict[tuple[str, str], list[int | None]] = defaultdict(list)
    for visit in visits:
        walks.update({room_words(stay, site) for stay in visit.stays})
        for stay in visit.stays:
            spent_ns[room_words(stay, site)] += stay.end_ns - stay.start_ns
        troubles.update((visit.where(cue.t_ns, site), trouble_of(cue)) for cue in visit.walk.cues if trouble_of(cue))
        for asked, took_ns in _journeys(visit.walk.cues):
            routes[visit.where(asked.t_ns, site), asked.text].append(took_ns)
    names = sorted({*spent_ns, *(name for name, _ in troubles)}, key=lambda name: (-spent_ns[name], name))
    rooms = [(n, clock(spent_ns[n]), walks[n], troubles[n, "warned"], troubles[n, "lost"]) for n in names]
    taken = [(*route, len(times_ns), *_arrivals(times_ns)) for route, times_ns in sorted(routes.items())]
    return [
        Table("Rooms", ("Room", "Time (minutes)", "Walks", "Warnings", "Lost or blocked"), list(rooms)),
        Table("Routes", ("From", "Asked for", "Times", "Arrived", "Median time (minutes)"), list(taken)),
    ]


def _journeys(cues: Sequence[Cue]) -> Iterator[tuple[Cue, int | None]]:
    """Each destination, and how long it took to arrive. One that is said again, as after a pause, counts once."""
    asked = None
    for cue in (cue for cue in cues if cue.kind in ENDINGS):
        if asked and cue.text == asked.text:
            continue
        if asked:
            yield asked, cue.t_ns - asked.t_ns if cue.kind == "arrived" else None
        asked = cue if cue.kind == "destination" else None
    if asked:
        yield asked, None


def _arrivals(times_ns: list[int | None]) -> tuple[int, str]:
    arrived_ns = [one for one in times_ns if one is not None]
    return len(arrived_ns), clock(round(median(arrived_ns))) if arrived_ns else "none"

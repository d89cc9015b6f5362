"""Everywhere that the wearer can ask for: the site's places, its stairs and lifts, and the places that they saved."""

import math
from collections.abc import Iterable

from device.cues.cue import Cue
from device.cues.table import make_cue
from device.cues.words import words
from device.guide.whereabouts import Whereabouts
from device.site.model import Place, Site, name_key
from device.voice.phrases import KINDS

MOST_SAVED = 20
SAME_SPOT_M = 1.0


def saved_names() -> list[str]:
    return [words("saved_place", number=number + 1) for number in range(MOST_SAVED)]


def kinds_in(site: Site | None) -> list[str]:
    kinds = [place.kind.strip() for place in site.places] if site else []
    kinds += [words(f"kind_{landing.kind}") for landing in site.landings] if site else []
    return list({name_key(kind): kind for kind in kinds if kind}.values())


def unplaced(here: Whereabouts, now_ns: int) -> list[Cue]:
    """The reason why a request that needs the position cannot be met, if there is one."""
    if not (here.site and here.site.floors):
        return [make_cue("needs_site", now_ns)]
    return [] if here.wearer else [make_cue("needs_position", now_ns)]


class Places:
    def __init__(self, here: Whereabouts, saved: Iterable[Place]) -> None:
        self._here, self._mapped = here, here.site.places if here.site else ()
        self.saved = tuple(saved)

    @property
    def all(self) -> tuple[Place, ...]:
        return (*self._mapped, *self.saved)

    def named(self, name: str) -> Place | None:
        key = name_key(name)
        return next((place for place in self.all if place.key == key), None)

    def of_kind(self, kind: str) -> list[Place]:
        """Stairs and lifts are led to where one waits for them, on this floor."""
        site, floor, key = self._here.site, self._here.floor, name_key(kind)
        keys = next((set(synonyms) for synonyms in KINDS if key in synonyms), {key})
        found = [
            Place(one.name, one.floor, *one.wait_m, description=one.description)
            for one in (site.landings if site and floor else ())
            if floor and one.floor == floor.name and keys & {one.kind, name_key(words(f"kind_{one.kind}"))}
        ]
        # Where the site gives no kind, a name that ends in one will do: "ladies' toilet".
        return found or [
            one
            for one in self._mapped
            if keys & {name_key(one.kind) or one.key.split()[-1], one.key, *map(name_key, one.aliases)}
        ]

    def has_kind(self, kind: str) -> bool:
        """On any floor. What a technician has named comes before what the detector finds."""
        landings = self._here.site.landings if self._here.site else ()
        return bool(self.of_kind(kind)) or any(one.kind == kind for one in landings)

    def remember(self, now_ns: int) -> list[Cue]:
        wearer, floor = self._here.wearer, self._here.floor
        if not (wearer and floor):
            return unplaced(self._here, now_ns)
        for place in self.saved:
            if place.floor == floor.name and math.dist(wearer.position, (place.x_m, place.y_m)) < SAME_SPOT_M:
                return [make_cue("already_saved", now_ns, saved=place.name)]
        if not self._here.is_on_the_floor:
            return [make_cue("cannot_save_here", now_ns)]
        taken = {place.key for place in self.all}
        if (name := next((name for name in saved_names() if name_key(name) not in taken), None)) is None:
            return [make_cue("no_room_to_save", now_ns)]
        self.saved = (*self.saved, Place(name, floor.name, *wearer.position.round(2).tolist()))
        return [make_cue("saved", now_ns, saved=name)]

    def forget(self, name: str, now_ns: int) -> list[Cue]:
        self.saved = tuple(place for place in self.saved if place.name != name)
        return [make_cue("forgotten", now_ns, saved=name)]

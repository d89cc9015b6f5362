"""Everything that the device is likely to say in a site, a clause at a time, so that it can be rendered ahead."""

import math
from collections.abc import Sequence
from functools import partial

from device.cues.phrasing import bearing_words, distance_words, height_words, place_words, small_steps, turn_words
from device.cues.table import IN_PLACE_OF_VIBRATION, TABLE, THE_START
from device.cues.words import COLOURS, MENU, PARTS, SENTENCES, THINGS, filled, words
from device.daemon.phrasebook import WHERE, warnings
from device.describe.describer import about_words
from device.dialogue.adjusting import RATES, VOLUMES
from device.dialogue.menu import entries_of
from device.dialogue.messages import Kept
from device.dialogue.places import kinds_in, saved_names
from device.dialogue.upkeep import PERCENT_STEP
from device.objects.kinds import KINDS
from device.output.clauses import clauses
from device.rooms.tracker import RoomTracker
from device.settings import Settings
from device.site.model import Site

Values = dict[str, Sequence[object]]

SIDES = ("left", "right")
ANGLES_RAD = [math.radians(degrees) for degrees in range(-179, 180, 5)]


def phrases(site: Site | None, kept: Kept) -> list[str]:
    """The most urgent first. Any other phrase is synthesised when it is needed."""
    settings = kept.settings
    values = _values(site, settings, [place.name for place in kept.saved_places])
    near = partial(_distances, settings)
    sought = [words("the_object", object=kind) for kind in values["object"]]
    narrower: dict[str, Values] = {
        **{kind: {"distance": near(3.5, 6)} for kind in ("turn_ahead", "turns_ahead", "door_ahead")},
        **{kind: {"distance": near(1, 3.5)} for kind in ("at_stairs_down", "at_stairs_up", "at_lift")},
        # A turn is stale within a second, so it is ready in both styles before either is chosen.
        "turn": {"direction": _turns(Settings()) + _turns(Settings(directions="clock"))},
        **{kind: {"place": [*values["place"], *sought]} for kind in ("destination", "arrived", "still_going", "far")},
        "side_steps": {"count": range(2, 6)},
        "no_such_place": {"place": ()},
    }
    rows = sorted(TABLE.items(), key=lambda item: item[1].priority)
    wordings = [(kind, row.wording) for kind, row in rows] + list(SENTENCES.items())
    texts = [
        text
        for kind, wording in wordings
        for clause in clauses(wording)
        for text in filled(clause, values | narrower.get(kind, {}))
    ]
    texts += IN_PLACE_OF_VIBRATION.values()
    if site:
        abouts = [place.description for place in site.places] + [landing.description for landing in site.landings]
        texts += [about_words(about, settings) for about in abouts]
    return list(dict.fromkeys([*warnings(), *(clause for text in texts for clause in clauses(text))]))


def _values(site: Site | None, settings: Settings, saved: Sequence[str]) -> Values:
    landings = site.landings if site else ()
    places = [*(place.name for place in (site.places if site else ())), *saved]
    entries = entries_of(places)
    bearings = list(dict.fromkeys(bearing_words(angle_rad, settings) for angle_rad in ANGLES_RAD))
    things = [THINGS[key] for key in THINGS if key != "thing_door"] + [words("thing_door", place=p) for p in places]
    kinds = [words(f"kind_{kind}") for kind in KINDS]
    return {
        "object": kinds,
        "seat": _heights(settings, 0.3, 0.6),
        "height": _heights(settings, 0.25, 2.1),
        "where": WHERE,
        "site": [site.name] if site else (),
        "part": tuple(PARTS),
        "side": SIDES,
        "then": SIDES,
        "direction": _turns(settings),
        "lies": list(dict.fromkeys(place_words(angle_rad, settings) for angle_rad in ANGLES_RAD)),
        "distance": _distances(settings, 1, 50),
        "steps": [small_steps(count) for count in range(1, 7)],
        "percent": range(0, 101, PERCENT_STEP),
        "rate": RATES,
        "volume": VOLUMES,
        "place": [*places, *(one.name for one in landings), THE_START],
        "saved": saved_names()[: len(saved) + 1],
        "room": RoomTracker(site).names,
        "floor": [floor.name for floor in site.floors] if site else (),
        "landing": [one.name for one in landings],
        "count": [one.steps_up for one in landings if one.steps_up],
        "entry": [
            *places,
            *kinds_in(site),
            *(label for label in MENU.values() if "{" not in label),
            *(entry.label for entry in entries),
        ],
        "sought": ("toilet", "lift", "stairs", "exit"),
        "thing": things + places,
        "bearing": bearings,
        "other": bearings,
        "away": [words("very_close"), *_distances(settings, 1, 15)],
        "width": _distances(settings, 1, 3.5),
        "colour": tuple(COLOURS.values()),
    }


def _heights(settings: Settings, least_m: float, most_m: float) -> list[str]:
    return list(
        dict.fromkeys(height_words(cm / 100, settings) for cm in range(round(100 * least_m), round(100 * most_m)))
    )


def _turns(settings: Settings) -> list[str]:
    return list(dict.fromkeys(turn_words(angle_rad, settings) for angle_rad in ANGLES_RAD))


def _distances(settings: Settings, least_m: float, most_m: float) -> list[str]:
    tenths = range(round(10 * least_m), round(10 * most_m) + 1)
    return list(dict.fromkeys(distance_words(tenth / 10, settings, how) for tenth in tenths for how in (round, int)))

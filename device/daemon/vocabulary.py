"""Everything that the device is likely to say in a site, so that it can be rendered ahead."""

from collections.abc import Iterable, Sequence
from itertools import product
from string import Formatter

from device.cues.cue import Priority
from device.cues.phrasing import distance_words, small_steps
from device.cues.table import IN_PLACE_OF_VIBRATION, TABLE
from device.dialogue.menu import entries_of
from device.dialogue.upkeep import LOW_PERCENTS, PERCENT_STEP
from device.health import EVERY_PART
from device.settings import Settings

SIDES = ("left", "right")
TURNS = (*(f"{how}{side}" for how in ("", "slightly ", "sharp ") for side in SIDES), "around")
FIELDS: dict[str, Sequence[object]] = {
    "where": ("ahead", *(f"ahead {side}" for side in SIDES)),
    "part": tuple(EVERY_PART),
    "direction": TURNS,
    "side": SIDES,
    "then": SIDES,
    "distance": [distance_words(distance_m, Settings()) for distance_m in range(1, 51)],
    "steps": [small_steps(count) for count in range(1, 7)],
    "percent": range(0, 101, PERCENT_STEP),
}
NARROWER: dict[str, dict[str, Sequence[object]]] = {
    **{
        kind: {"distance": [distance_words(distance_m, Settings()) for distance_m in range(4, 7)]}
        for kind in ("turn_ahead", "turns_ahead", "door_ahead")
    },
    **{
        kind: {"distance": [distance_words(distance_m, Settings()) for distance_m in range(1, 4)]}
        for kind in ("at_stairs_down", "at_stairs_up", "at_lift")
    },
    "going_back": {"distance": ()},
    "battery_low": {"percent": range(0, max(LOW_PERCENTS) + 1, PERCENT_STEP)},
    "where_away": {"distance": [distance_words(distance_m, Settings()) for distance_m in range(3, 16)]},
    "no_such_place": {"place": ()},
}


def phrases(places: Sequence[str], least: Priority = Priority.PLACE) -> list[str]:
    """The most urgent first. Any other phrase is synthesised when it is needed."""
    rows = sorted((item for item in TABLE.items() if item[1].priority <= least), key=lambda item: item[1].priority)
    texts = [
        text for kind, row in rows for text in _filled(row.wording, FIELDS | {"place": places} | NARROWER.get(kind, {}))
    ]
    if least >= Priority.VEER:
        texts += [*IN_PLACE_OF_VIBRATION.values(), *(f"{entry.label}." for entry in entries_of(places))]
    return list(dict.fromkeys(filter(None, texts)))


def _filled(wording: str, values: dict[str, Sequence[object]]) -> Iterable[str]:
    names = [name for _, name, _, _ in Formatter().parse(wording) if name]
    for choice in product(*(values.get(name, ()) for name in names)):
        yield wording.format(**dict(zip(names, choice, strict=True)))

"""What differs from one wearer to the next."""

from typing import Annotated, Literal

import msgspec

Mount = Literal["chest", "head"]
SLOWEST_WORDS_PER_MINUTE, USUAL_WORDS_PER_MINUTE, FASTEST_WORDS_PER_MINUTE = 120, 180, 300
LOUDEST_VOLUME = 8
SHORTEST_STEP_M, LONGEST_STEP_M = 0.2, 1.2


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mount: Mount = "chest"
    wearer_height_m: Annotated[float, msgspec.Meta(ge=0.9, le=2.4)] = 1.85
    step_m: Annotated[float, msgspec.Meta(ge=SHORTEST_STEP_M, le=LONGEST_STEP_M)] = 0.7
    way_width_m: Annotated[float, msgspec.Meta(ge=0.3, le=2)] = 0.7
    warning_range_m: Annotated[float, msgspec.Meta(ge=1, le=4)] = 3.0
    hazard_alerts: bool = True
    directions: Literal["sides", "clock"] = "sides"  # of turns
    bearings: Literal["sides", "clock"] = "clock"  # of things that are described
    units: Literal["metres", "feet", "steps"] = "metres"
    words_per_minute: Annotated[int, msgspec.Meta(ge=SLOWEST_WORDS_PER_MINUTE, le=FASTEST_WORDS_PER_MINUTE)] = (
        USUAL_WORDS_PER_MINUTE
    )
    volume: Annotated[int, msgspec.Meta(ge=1, le=LOUDEST_VOLUME)] = 6
    verbosity: Literal["brief", "normal", "full"] = "normal"
    describing: Literal["concise", "detailed", "no_colour"] = "concise"
    avoid_stairs: bool = False

    @property
    def headroom_m(self) -> float:
        """The height of the walker's way: a head bobs, and may wear a hat."""
        return self.wearer_height_m + 0.1

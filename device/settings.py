"""What differs from one wearer to the next."""

from typing import Annotated, Literal

import msgspec

Mount = Literal["chest", "head"]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mount: Mount = "chest"
    wearer_height_m: Annotated[float, msgspec.Meta(ge=0.9, le=2.4)] = 1.85
    way_width_m: Annotated[float, msgspec.Meta(ge=0.3, le=2)] = 0.7
    warning_range_m: Annotated[float, msgspec.Meta(ge=1, le=6)] = 3.0
    hazard_alerts: bool = True

    @property
    def headroom_m(self) -> float:
        """The height of the walker's way: a head bobs, and may wear a hat."""
        return self.wearer_height_m + 0.1

"""What the hazard stage tells the guide."""

from dataclasses import dataclass
from typing import Literal

HazardKind = Literal["drop", "stairs_up", "head", "ground", "body", "glass"]  # glass is known only from a site


@dataclass(frozen=True, slots=True)
class Hazard:
    """Something in the walker's way."""

    kind: HazardKind
    distance_m: float  # along the ground, in the direction of travel, to its nearest part
    left_m: float  # the middle of its part that is in the way; negative is to the right
    bottom_m: float  # above the floor; negative for a drop
    top_m: float

"""A small site to talk in: a corridor along x, with the kitchen behind a door on its left and stairs at its end."""

import math
from dataclasses import replace

from device.grid import Cell
from device.site.model import Floor, Landing, Place
from tests.plans import DOORWAY, ROOM, plan
from tests.site_surveys import made_up_site
from workbench.conversation import Conversation

GRID = plan((Cell.FREE, -14, 12, 0, 2.2), DOORWAY, ROOM, (Cell.DROP, 12, 14, 0, 2.2))
CLINIC = replace(
    made_up_site(),
    floors=(Floor("the basement", -3.2, GRID), Floor("the ground floor", 0.0, GRID)),
    places=(
        Place(
            "kitchen", "the ground floor", 7, 4, ("canteen",), "", "A red door, with a steel handle. The floor is blue"
        ),
        Place("reception", "the ground floor", -3, 1.1),
        Place("west toilet", "the ground floor", -9, 1.1, kind="toilet"),
        Place("kitchen toilet", "the ground floor", 6.8, 6.2, kind="toilet"),
        Place("archive", "the basement", 0, 1.1),
    ),
    landings=tuple(
        Landing("the east stairs", "stairs", floor, (10.5, 1.1), (12, 1.1), 14)
        for floor in ("the basement", "the ground floor")
    ),
)


class Talk(Conversation):
    def __init__(self, x_m, y_m=1.1, degrees=0, site=CLINIC, picture=None):
        super().__init__(site, Place("", "the ground floor", x_m, y_m), math.radians(degrees), picture)

    def __call__(self, *sentences):
        """The words that answer the last."""
        return [" ".join(cue.text for cue in self.answer(sentence) if cue.text) for sentence in sentences][-1]

    def choose(self, *labels):
        said = self("hold menu").removeprefix("Options. ")
        for label in labels:
            for _ in range(30):
                said = said if said == f"{label}." else self("tap menu")
            assert said == f"{label}."
            said = self("hold menu")
        return said

"""What joins a building's floors: a dog-leg staircase, and perhaps a lift. They stand alike on every floor."""

from dataclasses import dataclass

from workbench.simulator.furniture import CEILING_M
from workbench.simulator.layout import WALL_M, Room
from workbench.simulator.shapes import Box, Material, Rect, Thing

TREAD_M, RISER_M, RISERS = 0.28, 0.17, 12  # to the half landing
STOREY_M = 2 * RISERS * RISER_M
GOING_M = (RISERS - 1) * TREAD_M
STEP_THICKNESS_M, DIVIDER_M = 0.35, 0.1
WAIT_M = 1.3  # before the first step, or the lift's door
CAR_M = 1.7
LIFT_DOOR, LIFT_DOOR_STRIPS = Material("metal", 5), 8
STONE = Material("tile")

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Stairs:
    """From each floor both flights run south: the western one up, and the eastern one down."""

    well: Rect

    @property
    def first_step_up(self) -> Point:
        return self._half(up=True).centre[0], self.well.y1

    @property
    def first_step_down(self) -> Point:
        return self._half(up=False).centre[0], self.well.y1

    @property
    def holes(self) -> tuple[Rect, Rect]:
        west, east = self.well._replace(x1=self.well.centre[0]), self.well._replace(x0=self.well.centre[0])
        return west._replace(y1=west.y1 - TREAD_M), east

    def way_up(self) -> list[tuple[float, float, float]]:
        """The line of a walker's feet, from before the first step to just past the last."""
        (up_x, head_y), (down_x, _) = self.first_step_up, self.first_step_down
        turn_y, half_m = head_y - GOING_M - 0.65, STOREY_M / 2
        return [
            *((up_x, y, z) for y, z in ((head_y + 0.7, 0), (head_y + 0.15, 0), (turn_y + 0.5, half_m))),
            *((x, turn_y, half_m) for x in (up_x, down_x)),
            *((down_x, y, z) for y, z in ((turn_y + 0.5, half_m), (head_y + 0.15, STOREY_M), (head_y + 0.7, STOREY_M))),
        ]

    def below(self) -> list[Box]:
        """The flight down to the half landing."""
        landing = self.well._replace(y1=self.well.y1 - GOING_M)
        return [*self._flight(up=False), Box.over(landing, -STOREY_M / 2 - STEP_THICKNESS_M, -STOREY_M / 2, STONE)]

    def fixtures(self, is_the_top: bool) -> list[Thing]:
        middle_x, head_y = self.well.centre[0], self.well.y1
        wall = Rect(middle_x - DIVIDER_M / 2, middle_x + DIVIDER_M / 2, head_y - GOING_M, head_y)
        divider = Thing("wall", (Box.over(wall, CEILING_M - STOREY_M, CEILING_M, Material("paint")),))
        if is_the_top:
            parapet = self._half(up=True)._replace(y0=head_y - TREAD_M)
            return [divider, Thing("parapet", (Box.over(parapet, 0, 1.1, Material("paint")),))]
        return [divider, Thing("stairs up", tuple(self._flight(up=True)))]

    def _half(self, up: bool) -> Rect:
        inside, middle_x = self.well.grown(-WALL_M / 2)._replace(y1=self.well.y1), self.well.centre[0]
        return inside._replace(x1=middle_x - DIVIDER_M / 2) if up else inside._replace(x0=middle_x + DIVIDER_M / 2)

    def _flight(self, up: bool) -> list[Box]:
        half, rise_m = self._half(up), RISER_M if up else -RISER_M
        treads = [half._replace(y0=half.y1 - TREAD_M * i, y1=half.y1 - TREAD_M * (i - 1)) for i in range(1, RISERS)]
        return [Box.over(tread, rise_m * i - STEP_THICKNESS_M, rise_m * i, STONE) for i, tread in enumerate(treads, 1)]


@dataclass(frozen=True, slots=True)
class Lift:
    """Its car stands behind the door of what would be a shut room."""

    shaft: Room

    @property
    def door(self) -> Point:
        return self.inside(-WALL_M / 2)

    def inside(self, distance_m: float) -> Point:
        return self.shaft.door_x, self.shaft.door_y + self.shaft.inward * distance_m

    def fixtures(self) -> list[Thing]:
        shaft, strip_m = self.shaft, self.shaft.door_width_m / LIFT_DOOR_STRIPS
        lefts = [shaft.doorway.x0 + strip_m * (index + 0.5) for index in range(LIFT_DOOR_STRIPS)]
        door = tuple(Box(x, shaft.door_y, strip_m, 0.04, 0, CEILING_M, LIFT_DOOR) for x in lefts)
        (x, middle_y), (_, back_y), steel = self.inside(CAR_M / 2), self.inside(CAR_M), Material("metal", 4)
        sides = [Box(x + side * CAR_M / 2, middle_y, 0.05, CAR_M, 0, CEILING_M, steel) for side in (-1, 1)]
        panel = Box(x + CAR_M / 2, self.inside(0.5)[1], 0.07, 0.3, 0.9, 1.4, Material("sign", 3, "1 2 3 4"))
        car = (*sides, Box(x, back_y, CAR_M, 0.05, 0, CEILING_M, steel), panel)
        return [Thing("lift door", door), Thing("lift car", car)]


@dataclass(frozen=True, slots=True)
class Core:
    stairs: Stairs
    lift: Lift | None

    @property
    def approaches(self) -> list[Point]:
        """Where a walker stands just before the stairs up, the stairs down and the lift."""
        way_up = self.stairs.way_up()
        return [way_up[0][:2], way_up[-1][:2], *([self.lift.inside(-0.65)] if self.lift else [])]

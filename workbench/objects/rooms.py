"""Generated rooms: walls, furniture in the groups that it is found in, and clutter, with a true box for each object."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from device.geometry import Array, about_z, rigid
from device.objects.kinds import SEATS, Object, moved
from device.objects.lattice import HIGHEST_M
from workbench.objects import clutter, fittings, seating
from workbench.objects.parts import Piece, extent, placed

DOOR_BOX_M = 0.25  # a leaf is thinner than a voxel, so its box is given this depth
MAKERS: dict[str, Callable[..., None]] = {
    "chair": seating.chair,
    "table": fittings.table,
    "sofa": seating.sofa,
    "bed": seating.bed,
    "cabinet": fittings.cabinet,
    "bin": fittings.waste_bin,
    "door": fittings.door,
    "stairs": fittings.stairs,
    "": clutter.standing,
}


@dataclass(frozen=True, slots=True)
class Item:
    box: Object  # its kind is empty for clutter
    solids: Array
    load: Array  # what lies or sits on it

    def at(self, x: float, y: float, yaw_rad: float = 0.0) -> "Item":
        box = moved(self.box, rigid(about_z(yaw_rad), (x, y, 0)))
        return Item(box, placed(self.solids, (x, y), yaw_rad), placed(self.load, (x, y), yaw_rad))


@dataclass(slots=True)
class Room:
    """It is centred on the origin."""

    half_m: tuple[float, float]
    items: list[Item] = field(default_factory=list)
    shell: list[Array] = field(default_factory=list)

    @property
    def objects(self) -> list[Object]:
        return [item.box for item in self.items if item.box.kind]

    def solids(self) -> tuple[Array, np.ndarray]:
        """All of them, and the index in `objects` of each one's owner, or -1."""
        named = [item.solids for item in self.items if item.box.kind]
        rest = np.concatenate(
            [*self.shell, *(i.load for i in self.items), *(i.solids for i in self.items if not i.box.kind)]
        )
        owners = np.repeat(np.arange(-1, len(named)), [len(rest), *map(len, named)])
        return np.concatenate([rest, *named]), owners


class Furnisher:
    """It uses only the designs that are kept out of training, or only the others."""

    def __init__(self, rng: np.random.Generator, kept_out: bool) -> None:
        self._rng, self._kept_out, self._any = rng, kept_out, Piece(rng).any

    def room(self) -> Room:
        room = Room((self._any(1.6, 3.6), self._any(1.6, 3.0)))
        for side in range(4):
            self._wall(room, side)
        large = [
            self._dining,
            self._dining,
            self._desk,
            self._lounge,
            self._lounge,
            self._bedroom,
            self._row,
            self._flight,
        ]
        small = [
            partial(self._alone, kind) for kind in ("cabinet", "cabinet", "bin", "bin", "chair", "table", "", "", "")
        ]
        for groups, count in ((large, self._any(1.5, 4.5)), (small, self._any(3, 9))):
            for choice in self._rng.integers(len(groups), size=int(count)):
                self._fit(room, *groups[choice]())
        return room

    def item(self, kind: str, *use: str) -> Item:
        """At the origin, facing +y."""
        while True:
            MAKERS[kind](piece := Piece(self._rng), *use)
            if not kind or piece.kept_out == self._kept_out:
                break
        low, high = extent(solids := piece.solids)
        (width, depth, _), (x, y, _), top = (high - low).tolist(), (low + high) / 2, float(high[2])
        load, taken = Piece(self._rng), kind in SEATS and self._any(0, 1) < 0.18
        if taken and self._any(0, 1) < 0.7:
            clutter.sitter(load, piece.seat_m, depth / 2)
        elif taken:
            load.add(
                0, 0.06, self._any(0.25, 0.4), 0.28, piece.seat_m, piece.seat_m + self._any(0.15, 0.4), load.pick(0, 2)
            )
        elif kind in ("table", "cabinet") and top < 1.4 and self._any(0, 1) < 0.7:
            clutter.oddments(load, width, depth, top, int(self._any(1, 2 + 7 * width * depth)))
        size = width, DOOR_BOX_M if kind == "door" else depth, min(top, HIGHEST_M)
        box = Object(kind, 0, 0, *size, math.pi / 2, piece.seat_m, taken, piece.has_front)
        return Item(box, placed(solids, (-x, -y)), load.solids)

    def _wall(self, room: Room, side: int) -> None:
        half, wall, thick = room.half_m[side % 2], Piece(self._rng), self._any(0.1, 0.3)
        at, spans = _along_wall(room, side), [(-half - thick, half + thick)]
        if self._any(0, 1) < 0.2:  # open to the rest of the building
            return
        if self._any(0, 1) < 0.35:
            leaf, hinge = self.item("door"), wall.pick(-1, 1)
            wide, x = leaf.box.width_m, self._any(0.7 - half, half - 0.7)
            spans = [(spans[0][0], x - wide / 2), (x + wide / 2, spans[0][1])]
            wall.add(x, -thick / 2, wide, thick, leaf.box.height_m, 2.7)
            swing = wall.pick(0.0, self._any(0.3, 2.2), self._any(1.2, 1.9), None)
            if swing is not None:  # a shut door is told from the wall only by its recess
                turn, y = math.pi * (hinge > 0) - hinge * swing, 0.0 if swing else -max(thick, 0.14)
                room.items.append(leaf.at(wide / 2, 0).at(x + hinge * wide / 2, y, turn).at(*at))
            way_in = Object("", x, 0.3, wide, 0.6, 0, math.pi / 2)
            room.items.append(Item(way_in, leaf.solids[:0], leaf.solids[:0]).at(*at))
        for start, end in spans:
            wall.add(
                (start + end) / 2, -thick / 2, end - start, thick, 0, wall.pick(2.7, 2.7, 2.7, 2.7, self._any(0.8, 1.5))
            )
            if end - start > 2 and self._any(0, 1) < 0.6:
                clutter.on_wall(fixed := Piece(self._rng))
                room.shell.append(placed(placed(fixed.solids, (self._any(start + 0.9, end - 0.9), 0)), at[:2], at[2]))
        room.shell.append(placed(wall.solids, at[:2], at[2]))

    def _fit(self, room: Room, group: list[Item], by_wall: float) -> None:
        """The first of the group must fit; any of the others that does not is left out."""
        first = group[0].box
        for _ in range(6):
            if self._any(0, 1) < by_wall:
                side = int(self._any(0, 4))
                reach = max(0.0, room.half_m[side % 2] - first.width_m / 2)
                x, y, yaw = _along_wall(room, side)
                shift = about_z(yaw)[:2, :2] @ (self._any(-reach, reach), first.depth_m / 2 + self._any(0.01, 0.12))
                at = x + shift[0], y + shift[1], yaw
            else:
                yaw = self._any(0, math.tau) if self._any(0, 1) < 0.4 else int(self._any(0, 4)) * math.pi / 2
                at = self._any(-0.7, 0.7) * room.half_m[0], self._any(-0.7, 0.7) * room.half_m[1], yaw
            if _fits(room, (lead := group[0].at(*at)).box):
                rest = [item.at(*at) for item in group[1:]]
                room.items += [lead, *(item for item in rest if _fits(room, item.box))]
                return

    def _alone(self, kind: str) -> tuple[list[Item], float]:
        return [self.item(kind)], {"cabinet": 0.9, "": 0.4}.get(kind, 0.6)

    def _flight(self) -> tuple[list[Item], float]:
        return [self.item("stairs")], 0.6

    def _drawn_up(self, chair: Item, x: float, edge_y: float, side_rad: float) -> Item:
        """A chair at a table's edge: pushed under it, or pulled out and askew."""
        out = self._any(-0.15, 0.1) if self._any(0, 1) < 0.6 and chair.box.width_m < 0.66 else self._any(0.2, 0.55)
        askew = self._rng.normal(0, 0.1 if out < 0.2 else 0.6)
        return chair.at(x, -edge_y - out - 0.2 * chair.box.taken, askew).at(0, 0, side_rad)

    def _like(self, chair: Item) -> Item:
        return self.item("chair") if self._any(0, 1) < 0.25 or chair.box.taken else chair

    def _dining(self) -> tuple[list[Item], float]:
        group, chair, share = [self.item("table", "dining")], self.item("chair"), self._any(0.4, 1.1)
        sides = group[0].box.width_m, group[0].box.depth_m
        for side in range(4):
            along, across = sides[side % 2], sides[1 - side % 2]
            count = max(1, int(along / (chair.box.width_m + self._any(0.03, 0.25))))
            for n in range(count):
                one = self._drawn_up(
                    self._like(chair), along * ((n + 0.5) / count - 0.5), across / 2, side * math.pi / 2
                )
                if self._any(0, 1) < share and all(one.box.shared_m2(other.box) < 0.02 for other in group[1:]):
                    group.append(one)
        return group, 0.1

    def _desk(self) -> tuple[list[Item], float]:
        desk = self.item("table", "desk")
        chair = self._drawn_up(self.item("chair"), self._any(-0.2, 0.2), desk.box.depth_m / 2, math.pi)
        group = [desk, chair, *self._beside(desk, "bin", "cabinet", "", "table desk")]
        if self._any(0, 1) < 0.25:  # two that face each other
            return group + [
                item.at(0, desk.box.depth_m + self._any(0.01, 0.1)).at(0, 0, math.pi) for item in group
            ], 0.0
        return group, 0.8

    def _lounge(self) -> tuple[list[Item], float]:
        sofa, low = self.item("sofa"), self.item("table", "low")
        ahead = (sofa.box.depth_m + low.box.depth_m) / 2 + self._any(0.25, 0.6)
        tables = [low.at(self._any(-0.3, 0.3), ahead)] * (self._any(0, 1) < 0.6)
        return [sofa, *tables, *self._beside(sofa, "table side", "chair", "")], 0.65

    def _bedroom(self) -> tuple[list[Item], float]:
        bed = self.item("bed")
        return [bed, *self._beside(bed, "cabinet bedside", "cabinet bedside", "table side", "cabinet chest")], 0.95

    def _row(self) -> tuple[list[Item], float]:
        chair, count = self.item("chair"), int(self._any(2, 5))
        row, x = [chair], chair.box.width_m / 2
        for one in (self._like(chair) for _ in range(count - 1)):
            x += self._any(0.02, 0.25) + one.box.width_m
            row.append(
                one.at(x - one.box.width_m / 2, (one.box.depth_m - chair.box.depth_m) / 2, self._rng.normal(0, 0.06))
            )
        return row, 0.5

    def _beside(self, middle: Item, *choices: str) -> list[Item]:
        found = []
        for side in (-1, 1):
            if self._any(0, 1) < 0.6:
                one = self.item(*choices[int(self._any(0, len(choices)))].split(" "))
                x = side * ((middle.box.width_m + one.box.width_m) / 2 + self._any(0.02, 0.25))
                found.append(one.at(x, (one.box.depth_m - middle.box.depth_m) / 2 + self._any(0, 0.1)))
        return found


def _along_wall(room: Room, side: int) -> tuple[float, float, float]:
    """The middle of a wall, and the turn that points +y into the room."""
    yaw, away = side * math.pi / 2, room.half_m[1 - side % 2]
    return away * math.sin(yaw), -away * math.cos(yaw), yaw


def _fits(room: Room, box: Object) -> bool:
    return bool((np.abs(box.corners) <= room.half_m).all()) and all(box.shared_m2(i.box) < 0.005 for i in room.items)

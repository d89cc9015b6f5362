"""The places of a mapped survey: those that were spoken, and those in a sequence's places.csv."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from calibration.mapping.walk import Walk
from calibration.sequence import Shot
from calibration.site_build.places import Mark, one_line, read_marks
from device.geometry import Array, apply
from device.site.description import LONGEST_NAME
from device.site.model import name_key

SAME_PLACE_M = 2.5


def marks_of(walk: Walk, shots: Sequence[Shot], notes: list[str]) -> Iterator[Mark]:
    """`shots` are all the walk's own, with a pose where one was found."""
    stamps = [shot.t_ns for shot in shots]
    for t_ns, spoken in walk.names:
        name, where = one_line(spoken)[: LONGEST_NAME - 5], f"{walk.source}, {walk.time_of(t_ns)}"
        if (pose := shots[min(bisect_left(stamps, t_ns), len(shots) - 1)].world_from_camera) is None:
            notes.append(f"{where}: {name!r} was named in a stretch that is left out.")
        elif name:
            yield Mark(where, name, pose[:3, 3])
    posed = [shot for shot in shots if shot.world_from_camera is not None]
    if posed and (path := walk.source / "places.csv").is_file():
        centres = {shot.world_from_camera[:3, 3].tobytes() for shot in posed if shot.world_from_camera is not None}
        for mark in read_marks(path, posed):
            if mark.position.tobytes() in centres:
                yield mark
            else:
                notes.append(f"{mark.where}: {mark.name!r} is left out, since x, y and z need poses; give name,t.")


def merged(old: Sequence[Mark], resurveyed: Sequence[bool], new: Sequence[Mark], notes: list[str]) -> list[Mark]:
    """A name that is given again moves its place, if that is close by or was surveyed again. Others are numbered."""
    marks = {name_key(mark.name): mark for mark in old}
    movable = {name_key(mark.name) for mark, is_covered in zip(old, resurveyed, strict=True) if is_covered}
    for mark in new:
        for name in (f"{mark.name} {number}" if number > 1 else mark.name for number in count(1)):
            earlier = marks.get(key := name_key(name))
            if earlier is None or key in movable or math.dist(earlier.position, mark.position) < SAME_PLACE_M:
                break
        movable.discard(key)
        marks[key] = replace(earlier, position=mark.position) if earlier else replace(mark, name=name)
        if name != mark.name:
            notes.append(f"{mark.where}: there is another {mark.name!r}, so this one is {name!r}.")
    return list(marks.values())


def moved_marks(marks: Sequence[Mark], new_from_old: Array) -> list[Mark]:
    return [replace(mark, position=apply(new_from_old, mark.position)) for mark in marks]

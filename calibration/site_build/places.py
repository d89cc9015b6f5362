"""Named places in a spreadsheet: a survey's places.csv, or one that is imported into a site."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import IO

import numpy as np

from calibration.sequence import Shot
from device.geometry import Array
from device.site.description import LARGEST_FILE_BYTES, LONGEST_NAME
from device.site.model import Floor, name_key
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

SURVEY_HEADERS = ("name,x,y,z", "name,t")
UNIT = re.compile(r"( ?\([ms]\)|_[ms])$")
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f]")  # a name is spoken, and these have no sound
NEAREST_POSE_S = 1.0
DETAILS = ("aliases", "kind", "description")
LONGEST_DETAIL, MOST_ALIASES = 500, 20


@dataclass(frozen=True, slots=True)
class Mark:
    """A place in the source's frame."""

    where: str
    name: str
    position: Array
    aliases: tuple[str, ...] = ()
    kind: str = ""
    description: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    where: str
    name: str
    aliases: tuple[str, ...]
    kind: str
    description: str
    cells: dict[str, str]

    def number(self, column: str) -> float:
        text = self.cells.get(column, "")
        try:
            value = float(text.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.where}: {column} is {text[:40]!r}; give a plain number, in metres or seconds")
        return value


def read_marks(path: Path, shots: Sequence[Shot]) -> list[Mark]:
    """`shots` all have poses."""
    with path.open("rb") as file:
        rows = list(read_rows(file, str(path), SURVEY_HEADERS))
    return [Mark(row.where, row.name, _position(row, shots), row.aliases, row.kind, row.description) for row in rows]


def read_rows(file: IO[bytes], source: str, headers: Sequence[str]) -> Iterator[Row]:
    """The header must have all the columns of one of `headers`."""
    if len(content := file.read(LARGEST_FILE_BYTES + 1)) > LARGEST_FILE_BYTES:
        raise InputError(f"{source} is over {LARGEST_FILE_BYTES // 10**6} MB; list only the named places")
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline=None).readlines()
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8 text; save it as CSV UTF-8") from None
    start, delimiter, header = _header(source, lines, headers)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            where, cells = f"{source}, line {start + reader.line_num}", list(map(one_line, row))
            if any(cells[len(header) :]):
                raise InputError(f"{where} has more cells than the header; put quotes around a cell with a comma")
            if any(cells):
                values = dict(zip_longest(header, cells[: len(header)], fillvalue=""))
                if delimiter != ",":  # spreadsheets choose another separator where the comma is a decimal one
                    values |= {key: values[key].replace(",", ".") for key in values.keys() & set("xyzt")}
                yield _row(where, values)
    except csv.Error as error:
        raise InputError(f"{source}, line {start + reader.line_num}: {error}; check its quotes") from None


def one_line(text: str) -> str:
    return " ".join(CONTROLS.sub(" ", text).split())


def _row(where: str, cells: dict[str, str]) -> Row:
    if not 0 < len(name := cells.get("name", "")) <= LONGEST_NAME:
        raise InputError(f"{where}: the name is empty or too long; use 1 to {LONGEST_NAME} characters")
    listed, kind, description = (cells.get(column, "") for column in DETAILS)
    aliases = tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[|;,]", listed)))))
    if len(aliases) > MOST_ALIASES or any(len(alias) > LONGEST_NAME for alias in aliases):
        raise InputError(f"{where}: give at most {MOST_ALIASES} aliases of {LONGEST_NAME} characters, with | between")
    if max(len(kind), len(description)) > LONGEST_DETAIL:
        raise InputError(f"{where}: the kind or the description is over {LONGEST_DETAIL} characters; shorten it")
    return Row(where, name, aliases, name_key(kind), description, cells)


def _header(source: str, lines: list[str], headers: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line after the header, the separator and the columns. A title may come first."""
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            header = [UNIT.sub("", name_key(cell).strip('"')) for cell in line.split(delimiter)]
            header = ["aliases" if column == "alias" else column for column in header]
            if any(set(wanted.split(",")) <= set(header) for wanted in headers):
                if any(header.count(column) > 1 for column in ("name", "floor", *"xyzt", *DETAILS)):
                    raise InputError(f"{source}, line {number} names a column twice; remove one")
                return number, delimiter, header
    raise InputError(f"{source} has no header; start it with the line {' or '.join(headers[:2])}")


def _position(row: Row, shots: Sequence[Shot]) -> Array:
    if "x" in row.cells and (row.cells["x"] or not row.cells.get("t")):
        return np.array([row.number(axis) for axis in "xyz"])
    t_s = row.number("t")
    shot = min(shots, key=lambda shot: abs(shot.t_ns / SECOND_NS - t_s))
    if abs(shot.t_ns / SECOND_NS - t_s) > NEAREST_POSE_S or shot.world_from_camera is None:
        span = f"{shots[0].t_ns / SECOND_NS:.1f} to {shots[-1].t_ns / SECOND_NS:.1f}"
        raise InputError(
            f"{row.where}: no frame has a pose near t = {row.cells['t']}; use the frames' own stamps, {span}"
        )
    return shot.world_from_camera[:3, 3]


def floor_of_mark(floors: Sequence[Floor], z_m: float) -> Floor:
    """A mark lies anywhere from the ground to the height of the camera."""
    return min(floors, key=lambda floor: abs(z_m - floor.height_m - 0.9))

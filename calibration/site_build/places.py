"""The named places in a survey's places.csv."""

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from calibration.sequence import Shot
from device.geometry import Array
from device.site.description import LARGEST_FILE_BYTES, LONGEST_NAME
from device.site.model import name_key
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

COLUMNS = "name,x,y,z or name,t"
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


def read_marks(path: Path, shots: Sequence[Shot]) -> list[Mark]:
    """`shots` all have poses."""
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise InputError(f"{path} is over {LARGEST_FILE_BYTES // 10**6} MB; list only the named places")
    try:
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    start, delimiter, header = _header(path, lines)
    reader, marks = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True), []
    try:
        for row in reader:
            where, cells = (
                f"{path}, line {start + reader.line_num}",
                [" ".join(CONTROLS.sub(" ", cell).split()) for cell in row],
            )
            if any(cells[len(header) :]):
                raise InputError(f"{where} has more cells than the header; put quotes around a cell with a comma")
            if any(cells):
                values = dict(zip_longest(header, cells[: len(header)], fillvalue=""))
                if delimiter != ",":  # spreadsheets choose another separator where the comma is a decimal one
                    values |= {key: values[key].replace(",", ".") for key in values.keys() & set("xyzt")}
                marks.append(_mark(where, values, shots))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + reader.line_num}: {error}; check its quotes") from None
    return marks


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The line after the header, the separator and the columns. A title may come first."""
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            header = [UNIT.sub("", name_key(cell).strip('"')) for cell in line.split(delimiter)]
            header = ["aliases" if column == "alias" else column for column in header]
            if {"name", "x", "y", "z"} <= set(header) or {"name", "t"} <= set(header):
                if any(header.count(column) > 1 for column in ("name", *"xyzt", *DETAILS)):
                    raise InputError(f"{path}, line {number} names a column twice; use {COLUMNS}")
                return number, delimiter, header
    raise InputError(f"{path} has no header; start it with the line {COLUMNS}")


def _mark(where: str, row: dict[str, str], shots: Sequence[Shot]) -> Mark:
    if not 0 < len(name := row.get("name", "")) <= LONGEST_NAME:
        raise InputError(f"{where}: the name is empty or too long; use 1 to {LONGEST_NAME} characters")
    listed, kind, description = (row.get(column, "") for column in DETAILS)
    aliases = tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[|;,]", listed)))))
    if len(aliases) > MOST_ALIASES or any(len(alias) > LONGEST_NAME for alias in aliases):
        raise InputError(f"{where}: give at most {MOST_ALIASES} aliases of {LONGEST_NAME} characters, with | between")
    if max(len(kind), len(description)) > LONGEST_DETAIL:
        raise InputError(f"{where}: the kind or the description is over {LONGEST_DETAIL} characters; shorten it")
    return Mark(where, name, _position(where, row, shots), aliases, name_key(kind), description)


def _position(where: str, row: dict[str, str], shots: Sequence[Shot]) -> Array:
    if "x" in row and (row["x"] or not row.get("t")):
        return np.array([_number(where, row, axis) for axis in "xyz"])
    t_s = _number(where, row, "t")
    shot = min(shots, key=lambda shot: abs(shot.t_ns / SECOND_NS - t_s))
    if abs(shot.t_ns / SECOND_NS - t_s) > NEAREST_POSE_S or shot.world_from_camera is None:
        span = f"{shots[0].t_ns / SECOND_NS:.1f} to {shots[-1].t_ns / SECOND_NS:.1f}"
        raise InputError(f"{where}: no frame has a pose near t = {row['t']}; use the frames' own stamps, {span}")
    return shot.world_from_camera[:3, 3]


def _number(where: str, row: dict[str, str], column: str) -> float:
    text = row.get(column, "")
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{where}: {column} is {text[:40]!r}; give a plain number, in metres or seconds")
    return value

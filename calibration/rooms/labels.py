"""Which room a video shows, and when: from a list of times beside it, or else from its name."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from calibration.site_build.places import one_line
from calibration.video.frames import clock_text
from device.site.description import LONGEST_NAME
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

LARGEST_LIST_BYTES = 1_000_000
# Seconds, m:ss or h:mm:ss, then the name. A comma is a decimal one only after a colon's seconds.
LINE = re.compile(
    r"(?P<time>\d{1,3}(:[0-5]\d){1,2}([.,]\d+(?!\S))?|\d{1,6}(\.\d+)?)(?![:.\d])($|[\s,;]+([-\u2013\u2014]\s*)?)(?P<name>.*)"
)
SECOND_TIME = re.compile(r"(to )?\d+:\d\d")
SECOND_TAKE = re.compile(r" ?\(\d+\)$")
CAMERAS_NAME = re.compile(r"(img|vid|pxl|mov|mvi|dsc[fn]?|dji|gopr|g[hx]|video)[ _-]?\d{3}|\d{4}-?\d\d-?\d\d", re.I)


@dataclass(frozen=True, slots=True)
class Labels:
    """Each name lasts until the next one's start. An empty name is no room."""

    starts_ns: tuple[int, ...]
    names: tuple[str, ...]

    def at(self, t_ns: int) -> str:
        return ("", *self.names)[bisect_right(self.starts_ns, t_ns)]


def list_beside(video: Path) -> Path:
    return video.with_suffix(".txt")


def labels_of(video: Path) -> Labels:
    if list_beside(video).exists():
        return read_labels(list_beside(video))
    name = one_line(SECOND_TAKE.sub("", video.stem).replace("_", " "))
    if CAMERAS_NAME.match(name) or not 0 < len(name) <= LONGEST_NAME:
        listing = list_beside(video).name
        raise InputError(f"{video} is not named after a room; rename it, or list its rooms in {listing}: 0:00 kitchen")
    return Labels((0,), (name,))


def read_labels(path: Path) -> Labels:
    starts_ns: list[int] = []
    names = []
    for number, line in enumerate(_text(path).splitlines(), 1):
        where, line = f"{path}, line {number}", one_line(line)
        if not line or line.startswith("#"):
            continue
        found = LINE.fullmatch(line)
        if not found or SECOND_TIME.match(found["name"]):
            raise InputError(f"{where} is {line[:40]!r}; give the one time when a room begins and its name: 1:05 hall")
        parts = [float(part) for part in found["time"].replace(",", ".").split(":")]
        start_ns = round(sum(part * 60**place for place, part in enumerate(reversed(parts))) * SECOND_NS)
        if starts_ns and start_ns <= starts_ns[-1]:
            raise InputError(f"{where}: {clock_text(start_ns)} is not after the line before; put the times in order")
        name = found["name"].strip('",; ')
        if len(name) > LONGEST_NAME:
            raise InputError(f"{where}: the name is over {LONGEST_NAME} characters; shorten it")
        starts_ns.append(start_ns)
        names.append(name)
    if not names:
        raise InputError(f"{path} lists no rooms; give a line for each: 0:00 kitchen")
    return Labels(tuple(starts_ns), tuple(names))


def _text(path: Path) -> str:
    if path.stat().st_size > LARGEST_LIST_BYTES:
        raise InputError(f"{path} is over {LARGEST_LIST_BYTES // 10**6} MB; list only times and rooms")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None

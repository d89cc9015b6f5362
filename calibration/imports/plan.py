"""A floor plan, from an image or GeoJSON. On it, x is the column and y is minus the row, times its scale."""

import gzip
import json
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from calibration.imports.pins import PlanEntry
from device.geometry import Array
from device.grid import Grid
from firmware_bridge.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
GEOJSON_SUFFIXES = (".geojson", ".geojson.gz", ".json")
MOST_PIXELS = 80_000_000
LARGEST_GEOJSON_BYTES = 50_000_000
DRAWN_M_PER_PX = 0.05
WIDEST_DEGREES = 0.1  # 11 km: coordinates that span more than this are metres
EQUATOR_RADIUS_M, ECCENTRICITY_SQUARED = 6378137.0, 0.00669438  # WGS 84
WIDEST_LINE_M = 0.5


@dataclass(frozen=True, slots=True)
class Plan:
    picture: NDArray[np.uint8]  # grey
    metres_per_pixel: float | None

    def lines(self, grid: Grid) -> NDArray[np.bool_]:
        """The cells in which anything is drawn, or which are off the plan. A tint is not a line."""
        assert self.metres_per_pixel
        grey = self.picture if np.median(self.picture[::4, ::4]) > 100 else 255 - self.picture
        side = min(round(WIDEST_LINE_M / self.metres_per_pixel), 100) + 3 | 1
        paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
        ink = (grey < np.maximum(paper - paper // 5, 100)).astype(np.uint8)
        step = grid.cell_m / self.metres_per_pixel
        # Widened to a cell, so that a thin line is not lost between cells.
        ink = np.asarray(cv2.dilate(ink, np.ones((math.ceil(step),) * 2, np.uint8)), np.uint8)
        x, y = grid.centre((0, 0)) / self.metres_per_pixel
        pixel_from_cell, flags = np.array([[0, step, x], [-step, 0, -y]]), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(ink, pixel_from_cell, grid.cells.shape[::-1], flags=flags, borderValue=(1,)) > 0


def is_plan(path: Path) -> bool:
    return path.name.lower().endswith(IMAGE_SUFFIXES + GEOJSON_SUFFIXES)


def read_plan(folder: Path, entry: PlanEntry) -> Plan:
    path = folder / entry.file
    if not path.is_file():
        raise InputError(f"the plan {path} is missing; restore it, or remove it from pins.json")
    if path.name.lower().endswith(GEOJSON_SUFFIXES):
        return Plan(_drawn(path), DRAWN_M_PER_PX)
    try:
        with Image.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            if image.mode.startswith("I"):  # 16 bits, which a conversion would clip
                return Plan((np.asarray(image) >> 8).astype(np.uint8), entry.metres_per_pixel)
            shown = ImageOps.exif_transpose(image).convert("LA")
    except Image.DecompressionBombError:
        raise InputError(f"{path} has over {MOST_PIXELS // 10**6} million pixels; shrink it") from None
    except (OSError, SyntaxError):
        raise InputError(f"{path} is damaged or is not an image; save the plan as a PNG") from None
    paper = Image.new("L", shown.size, 255)
    paper.paste(shown, mask=shown.getchannel("A"))
    return Plan(np.asarray(paper), entry.metres_per_pixel)


def _drawn(path: Path) -> NDArray[np.uint8]:
    """Every outline and line, with north up and the north-west corner at the first pixel."""
    lines = _read_lines(path)
    corners = np.concatenate(lines)
    (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
    in_degrees = max(east - west, north - south) < WIDEST_DEGREES
    if in_degrees and abs(north) > 90:
        raise InputError(f"{path} has a latitude of {north:.1f}; GeoJSON gives the longitude first")
    scale = (_metres_per_degree(north) if in_degrees else np.ones(2)) * (1, -1) / DRAWN_M_PER_PX
    width, height = np.abs(scale) * (east - west, north - south) + 2
    if width * height > MOST_PIXELS or max(width, height) * DRAWN_M_PER_PX > 2000:
        size = f"{width * DRAWN_M_PER_PX:.0f} x {height * DRAWN_M_PER_PX:.0f} m"
        raise InputError(f"{path} covers {size}, too much for one floor; give one floor, in degrees or metres")
    picture = np.full((int(height), int(width)), 255, np.uint8)
    cv2.polylines(picture, [np.rint((line - (west, north)) * scale).astype(np.int32) for line in lines], False, 0, 2)
    return picture


def _read_lines(path: Path) -> list[Array]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(LARGEST_GEOJSON_BYTES + 1)
        if len(content) > LARGEST_GEOJSON_BYTES:
            raise InputError(f"{path} is over {LARGEST_GEOJSON_BYTES // 10**6} MB; export only one floor's walls")
        document = json.loads(content)
        lines, system = list(_lines(document)), str(document.get("crs") or "CRS84")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not GeoJSON ({error}); export it again") from None
    if "CRS84" not in system and "4326" not in system:
        raise InputError(f"{path} names its own coordinate system; export it in WGS 84")
    if not lines or not all(np.isfinite(line).all() for line in lines):
        raise InputError(f"{path} has no polygons or lines with plain coordinates; export the floor's walls")
    return lines


def _lines(node: Any) -> Iterator[Array]:
    for child in [*node.get("features", ()), *node.get("geometries", ()), node.get("geometry")]:
        if child:
            yield from _lines(child)
    if (depth := {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}.get(node["type"])) is None:
        return
    rings = [node["coordinates"]]
    for _ in range(depth):
        rings = [inner for outer in rings for inner in outer]
    for ring in filter(None, rings):
        corners = np.array([(corner[0], corner[1]) for corner in ring], float).reshape(len(ring), 2)
        yield np.vstack([corners, corners[:1]]) if "Polygon" in node["type"] else corners


def _metres_per_degree(latitude_deg: float) -> Array:
    latitude = math.radians(latitude_deg)
    flattening = 1 - ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
    across_m = math.radians(EQUATOR_RADIUS_M) / math.sqrt(flattening)
    return across_m * np.array([math.cos(latitude), (1 - ECCENTRICITY_SQUARED) / flattening])

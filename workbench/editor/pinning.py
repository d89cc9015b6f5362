"""The last build's frames, and the floor plans that they are pinned on."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from calibration.imports.pins import PlanEntry, read_pinning
from calibration.imports.plan import read_plan
from calibration.site_build.report import FrameReport, read_report
from device.site.model import Floor
from workbench.report.plan import Box

ON_ITS_PIN_M = 1.0
ABOVE_FLOOR_M = 2.5
LARGEST_SHOWN_PX = 4096


def frames_of(folder: Path) -> dict[str, FrameReport]:
    report = read_report(folder)
    return {frame.name: frame for piece in (report.pieces if report else ()) for frame in piece.frames}


def shown_plan(folder: Path, entry: PlanEntry) -> tuple[bytes, Box, float | None]:
    """As PNG, which may be shrunk; its extent in its own pixels; and its metres to a pixel."""
    path = folder / entry.file
    return _shown_plan(folder, entry, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=16)
def _shown_plan(folder: Path, entry: PlanEntry, _changed_ns: int) -> tuple[bytes, Box, float | None]:
    plan, png = read_plan(folder, entry), BytesIO()
    image = Image.fromarray(plan.picture)
    box = Box(0, 0, *image.size)
    image.thumbnail((LARGEST_SHOWN_PX, LARGEST_SHOWN_PX))
    image.save(png, "PNG")
    return png.getvalue(), box, plan.metres_per_pixel


def backdrop_of(folder: Path, floor: Floor) -> tuple[int, Box] | None:
    """The plan that this floor was built on, if any: the one whose pinned frames lie on their pins."""
    pinning, frames = read_pinning(folder), frames_of(folder)
    for number, entry in enumerate(pinning.plans):
        pins = [pin for pin in pinning.pins if pin.plan == entry.file and pin.frame in frames]
        if len(pins) < 2:
            continue
        pixels, cameras = (
            np.array([(p.column, -p.row) for p in pins]),
            np.array([frames[p.frame].position for p in pins]),
        )
        _, box, pixel_m = shown_plan(folder, entry)
        pixel_m = pixel_m or float((pixels * cameras[:, :2]).sum() / max(np.square(pixels).sum(), 1))
        is_on_its_pins = np.median(np.hypot(*(pixels * pixel_m - cameras[:, :2]).T)) < ON_ITS_PIN_M
        if is_on_its_pins and 0 < np.median(cameras[:, 2]) - floor.height_m < ABOVE_FLOOR_M:
            return number, Box(0, 0, box.width * pixel_m, box.height * pixel_m)
    return None

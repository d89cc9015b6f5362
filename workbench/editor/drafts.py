"""Drafts of a place's description, by SmolVLM from a frame of the survey. A draft is never stored."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from calibration.site_build.places import LONGEST_DETAIL, one_line
from calibration.site_build.report import FrameReport, read_report
from calibration.site_check.finding import floor_name_under
from device.grid import Cell
from device.site.description import Point
from device.site.model import Floor, Site
from firmware_bridge.errors import InputError

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPT = "Describe what is visible here in one short sentence."
MOST_TOKENS = 48
FARTHEST_M, BEST_M, BESIDE_M = 5.0, 2.0, 0.7
IN_VIEW_RAD = math.radians(30)


def frame_showing(site: Site, folder: Path, floor: Floor, point: Point) -> FrameReport:
    """One that looks at the point from a few steps back with nothing between, or else was taken there."""
    report, found = read_report(folder), []
    for frame in (frame for piece in (report.pieces if report else ()) if piece.placed for frame in piece.frames):
        offset = complex(*point) - complex(*frame.position[:2])
        if abs(offset) > FARTHEST_M or floor_name_under(site, frame.position[2]) != floor.name:
            continue
        is_facing = abs(np.angle(offset * complex(*frame.forward[:2]).conjugate())) < IN_VIEW_RAD
        between = floor.grid.sample(floor.grid.cells, np.linspace(frame.position[:2], point, 120))
        to_go_m = np.linspace(abs(offset), 0, 120)
        if (is_facing or abs(offset) < BESIDE_M) and Cell.OBSTACLE not in between[to_go_m > BESIDE_M / 2]:
            found.append((abs(abs(offset) - BEST_M), frame))
    if not found:
        raise InputError("no frame of the survey on this computer shows that spot; write the description yourself")
    return min(found, key=lambda one: one[0])[1]


class Drafter:
    """The model is downloaded the first time. Frames never leave this computer."""

    def __init__(self) -> None:
        try:
            import torch  # noqa: F401
            from transformers import AutoModelForImageTextToText, AutoProcessor
        except ModuleNotFoundError as error:
            raise InputError(f"drafts need {error.name}; start the editor with `make edit SITE=... DRAFTS=1`") from None
        self._processor = _loaded(AutoProcessor, do_image_splitting=False)
        self._model = _loaded(AutoModelForImageTextToText, dtype="float32")

    def describe(self, frame: FrameReport) -> str:
        asked = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}]
        text = self._processor.apply_chat_template(asked, add_generation_prompt=True)
        with Image.open(frame.image) as image:
            inputs = self._processor(text=text, images=[image.convert("RGB")], return_tensors="pt")
        (tokens,) = self._model.generate(**inputs, max_new_tokens=MOST_TOKENS, do_sample=False)
        words = one_line(self._processor.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True))
        return re.split(r"(?<=\.) ", words)[0][:LONGEST_DETAIL]


def _loaded(kind: Any, **options: Any) -> Any:
    for local_files_only in (True, False):
        with suppress(OSError):
            return kind.from_pretrained(MODEL, local_files_only=local_files_only, **options)
    raise InputError(f"{MODEL} could not be fetched; check the network, or edit without drafts")

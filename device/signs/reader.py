"""One frame in, its signs out, with RapidOCR. It takes some 150 MB, so it is loaded only when it is asked for."""

import math
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from device.geometry import Array, Transform, pixel_rays
from device.signs.sign import Names, Sign
from device.site.model import Place
from firmware_bridge.readings import CameraFrame

MOST_SIGNS = 3
LEAST_SCORE = 0.8
LONGEST_SIDE = 640  # of the image in which text is found; it is read at full size


class SignReader:
    def __init__(self, places: Iterable[Place]) -> None:
        """Raises ImportError where RapidOCR, or one of its models, is not installed."""
        from rapidocr import RapidOCR

        params = {
            # Given their paths, it does not go to the network for a model that is missing or damaged.
            "Det.model_path": _model("det"),
            "Rec.model_path": _model("rec"),
            "Det.limit_type": "max",
            "Det.limit_side_len": LONGEST_SIDE,
            "Rec.rec_batch_num": 1,
            "Global.use_cls": False,
            "Global.text_score": LEAST_SCORE,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
        self._ocr, self._names = RapidOCR(params=params), Names(places)

    def read(self, frame: CameraFrame, odom_from_camera: Transform) -> tuple[Sign, ...]:
        """Those that name a place first, and then the largest lettering."""
        assert frame.colour
        found: Any = self._ocr(frame.colour.decode())
        texts = getattr(found, "txts", None) or ()
        boxes = np.array([(*box.min(axis=0), *box.max(axis=0)) for box in found.boxes]) if texts else np.empty((0, 4))
        signs = []
        for lines in sorted(_grouped(boxes), key=lambda lines: -(boxes[lines, 3] - boxes[lines, 1]).max()):
            text, is_place = self._names.checked([texts[line] for line in lines])
            if is_place or sum(map(str.isalnum, text)) > 1:  # a lone character is usually a door handle
                signs.append(Sign(text, is_place, *_located(boxes[lines[0]], frame, odom_from_camera)))
        return tuple(sorted(signs, key=lambda sign: not sign.is_place)[:MOST_SIGNS])


def _model(task: str) -> str:
    if (path := min(Path(str(files("rapidocr") / "models")).glob(f"*_{task}_*.onnx"), default=None)) is None:
        raise ImportError(f"RapidOCR has no {task} model")
    return str(path)


def _grouped(boxes: Array) -> list[list[int]]:
    """Lines that stand close together are one sign. Each box is left, top, right and bottom, in reading order."""
    groups: list[list[int]] = []
    for line, box in enumerate(boxes):
        for group in groups:
            gaps = np.maximum(boxes[group, :2] - box[2:], box[:2] - boxes[group, 2:]).max(axis=1)
            if gaps.min() < 0.8 * (box[3] - box[1]):
                group.append(line)
                break
        else:
            groups.append([line])
    return groups


def _located(box: Array, frame: CameraFrame, odom_from_camera: Transform) -> tuple[float, float | None]:
    assert frame.colour
    optics = frame.colour.intrinsics
    size = np.array([optics.width, optics.height])
    column, row = np.minimum((box[:2] + box[2:]) / 2, size - 1).astype(int)
    x, y, _ = (odom_from_camera[:3, :3] @ pixel_rays(optics)[row, column]).tolist()
    if frame.depth:
        left, top, right, bottom = (box.reshape(2, 2) * frame.depth.millimetres.shape[::-1] / size).astype(int).flat
        if (patch := frame.depth.millimetres[top : bottom + 1, left : right + 1]).any():
            return math.atan2(y, x), float(np.median(patch[patch > 0])) / 1000 * math.hypot(x, y)
    return math.atan2(y, x), None

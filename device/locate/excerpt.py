"""The few keyframes of a stored map that some frames may show, read without holding the rest in memory."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from device.locate.regressor import keyframe_scores
from device.locate.visual_map import FILE_NAME, Keyframes, Points, Regressor, VisualMap, opened, part_of

KEYFRAMES_A_FRAME = 40


def load_excerpt(folder: Path, features: Sequence[NDArray[np.float32]]) -> VisualMap:
    """`features` are the backbone's, of each frame."""
    with opened(folder) as arrays, ZipFile(folder / FILE_NAME) as archive:
        head, starts = part_of(Regressor, arrays), arrays["starts"]
        kept = np.unique([np.argsort(-keyframe_scores(head, one))[:KEYFRAMES_A_FRAME] for one in features])
        keyframes = (_spans(archive, field.name, kept, kept + 1) for field in fields(Keyframes))
        points = (_spans(archive, field.name, starts[kept], starts[kept + 1]) for field in fields(Points)[1:])
        return VisualMap(
            Keyframes(*keyframes),
            Points(np.cumsum([0, *np.diff(starts)[kept]]), *points),
            Regressor(head.words, head.weights[kept], head.scales[kept]),
            arrays["basis"],
            float(arrays["least_evidence"]),
        )


def _spans(archive: ZipFile, name: str, firsts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[Any]:
    """Runs of an array's rows, in rising order, joined."""
    with archive.open(f"{name}.npy") as file:
        np.lib.format.read_magic(file)
        (_, *shape), is_by_column, kind = np.lib.format.read_array_header_1_0(file)
        if is_by_column:
            raise ValueError(name)
        start, row_bytes, parts = file.tell(), kind.itemsize * int(np.prod(shape)), []
        for first, end in zip(firsts.tolist(), ends.tolist(), strict=True):
            file.seek(start + first * row_bytes)
            parts.append(np.frombuffer(file.read((end - first) * row_bytes), kind).reshape(-1, *shape))
    return np.concatenate(parts)

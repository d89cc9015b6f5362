"""A site's fine-tuned pose network, which `handrail train` makes: its file, and the poses in its output.

The network scores anchor poses, and for each gives the shift and the turn from it to the upright camera.
"""

import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from device.geometry import Array, about_z, rigid
from device.locate.messages import Guess
from firmware_bridge.errors import InputError

FILE_NAME, FORMAT = "tuned.npz", 1
OUTPUTS = 7  # for each anchor: a score, a shift and a rotation vector
# One int8 scale serves the whole output, so its parts are brought to one size.
LOGITS_A_UNIT, METRES_A_UNIT = 8.0, 2.0
HYPOTHESES, SIGMA_M, SIGMA_RAD = 2, 0.4, 0.15


@dataclass(frozen=True, slots=True)
class Tuned:
    model: bytes  # LiteRT, int8
    site_from_anchors: Array


def tuned_guesses(tuned: Tuned, output: NDArray[np.float32], roll_rad: float) -> tuple[Guess, ...]:
    """The likeliest first. `roll_rad` is what the image was turned upright by."""
    rows = output.reshape(-1, OUTPUTS).astype(float)
    weights, guesses = softmax(LOGITS_A_UNIT * rows[:, 0]), []
    for anchor in np.argsort(-weights, kind="stable")[:HYPOTHESES]:
        offset = rigid(cv2.Rodrigues(rows[anchor, 4:])[0] @ about_z(-roll_rad), METRES_A_UNIT * rows[anchor, 1:4])
        guesses.append(Guess(tuned.site_from_anchors[anchor] @ offset, SIGMA_M, SIGMA_RAD, float(weights[anchor])))
    return tuple(guesses)


def tuned_file(tuned: Tuned) -> bytes:
    model, file = np.frombuffer(tuned.model, np.uint8), io.BytesIO()
    np.savez_compressed(file, format=FORMAT, model=model, site_from_anchors=tuned.site_from_anchors)
    return file.getvalue()


def load_tuned(survey_folder: Path) -> Tuned | None:
    """It is added after the build, so the survey's manifest does not list it."""
    if not (path := survey_folder / FILE_NAME).exists():
        return None
    try:
        with np.load(path) as arrays:
            if arrays["format"] > FORMAT:
                raise InputError(f"{path} has format {arrays['format']}; upgrade Handrail, or remove the file")
            return Tuned(arrays["model"].tobytes(), arrays["site_from_anchors"])
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error):
        raise InputError(f"{path} is damaged; copy it again, or remove it, as the site works without it") from None

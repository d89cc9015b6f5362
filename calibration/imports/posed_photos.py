"""What COLMAP models and NaVIP's lists share: photographs with poses and no times."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.site_build.piece import Piece, Pieces
from calibration.video.path import flipped, runs, strays
from firmware_bridge.errors import InputError

FEWEST_FRAMES = 3


def walk_order(name: str) -> list[str | float]:
    """By the numbers in a name, so that frame 10 follows frame 9."""
    return [float(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", name))]


def without_strays(pieces: Sequence[Piece]) -> Pieces:
    sound, problems = [], []
    for piece in pieces:
        if len(piece.shots) < FEWEST_FRAMES:
            raise InputError(f"{piece.name} has {len(piece.shots)} posed images; a site needs {FEWEST_FRAMES} or more")
        wrong = flipped(piece.poses) | strays(piece.poses)
        for run in runs(wrong):
            frames = " to ".join(dict.fromkeys((piece.names[run.start], piece.names[run.stop - 1])))
            problems.append(f"{piece.name}: the path flips or jumps at {frames}, which is left out; correct its pose.")
        kept = np.flatnonzero(~wrong)
        sound.append(replace(piece, names=[piece.names[n] for n in kept], shots=[piece.shots[n] for n in kept]))
    return Pieces(sound, sum(len(piece.shots) for piece in pieces), problems)

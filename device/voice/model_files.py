"""Reading the English acoustic model that PocketSphinx carries. It has one codebook of Gaussians for each phone."""

import math
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pocketsphinx import get_model_path

SHAPE = (42, 3, 128, 13)  # phones; streams (cepstra, their slopes, their curvatures); Gaussians; cepstra
SENONES = 5126  # a senone is a third of a phone in some context, with its own weights on the phone's Gaussians
SPARE_PHONE = 1  # +SPN+, for speech that could not be transcribed
LOG_BASE = 1.0001
INSIDE, FIRST, LAST, ALONE = range(4)  # a phone's place in its word


@dataclass(frozen=True, slots=True)
class Definition:
    phones: list[str]
    plain: NDArray[np.int16]  # [phone]: its three senones, whatever the context
    in_context: NDArray[np.int16]  # [place in the word, phone, phone before, phone after]: the same, or -1


def read_gaussians(name: str) -> NDArray[np.float64]:
    """`name` is "means" or "variances"."""
    body = _file(name).partition(b"endhdr\n")[2]
    return np.frombuffer(body, "<f4", math.prod(SHAPE), offset=32).reshape(SHAPE).astype(float)


def read_weights() -> NDArray[np.float32]:
    """By senone, stream and Gaussian. The file ends in their negated logarithms, over 1024."""
    costs = np.frombuffer(_file("sendump")[-SENONES * SHAPE[1] * SHAPE[2] :], np.uint8).reshape(*SHAPE[1:3], SENONES)
    return (LOG_BASE ** (-1024 * np.arange(256))).astype(np.float32)[costs.transpose(2, 0, 1).copy()]


def read_definition() -> Definition:
    data = _file("mdef")
    at = 12 + struct.unpack_from("<i", data, 8)[0]
    plain_count, count, _, _, senones, _, sequence_count, _, tree_count, _ = struct.unpack_from("<10i", data, at)
    if (plain_count, senones) != (SHAPE[0], SENONES):
        raise RuntimeError("this PocketSphinx carries another English model; install the version that Handrail names")
    *names, rest = data[at + 40 :].split(b"\0", plain_count)
    at = math.ceil((len(data) - len(rest)) / 4) * 4 + 8 * tree_count
    phones = np.frombuffer(data, [("sequence", "<i4"), ("transitions", "<i4"), ("context", "u1", 4)], count, at)
    sequences = np.frombuffer(data, "<i2", 3 * sequence_count, at + phones.nbytes + 4).reshape(-1, 3)
    in_context = np.full((4, plain_count, plain_count, plain_count, 3), -1, np.int16)
    in_context[tuple(phones["context"][plain_count:].T)] = sequences[phones["sequence"][plain_count:]]
    return Definition([name.decode() for name in names], sequences[phones["sequence"][:plain_count]], in_context)


def _file(name: str) -> bytes:
    return Path(get_model_path(f"en-us/en-us/{name}")).read_bytes()

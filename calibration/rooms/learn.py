"""A room head from labelled frames, in closed form: the pose head's regression, with time in place of poses."""

import math
from collections.abc import Iterable
from itertools import groupby, islice
from operator import itemgetter

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from calibration.visual.train import another_view, fit_head, learn_words
from device.locate.backbone import Backbone
from device.locate.regressor import pool
from device.locate.visual_map import Regressor
from device.rooms.head import RoomHead
from device.site.model import name_key
from firmware_bridge.errors import InputError

MOST_FRAMES, FEWEST_FRAMES_A_ROOM, MOST_ROOMS = 10_000, 4, 300
SAMPLE_FRAMES, EXTRA_VIEWS = 48, 2
FOCAL_WIDTHS = 0.8  # of a phone's main camera; it sets only how far a view is turned
BLANK_GREY_LEVELS, LEAVING_FRAMES = 4.0, 2
LOWEST_BAR, FOLDS, FOLD_FRAMES = 0.18, 3, 600

Pixels = NDArray[np.uint8]


def learn_rooms(frames: Iterable[tuple[str, Pixels]]) -> RoomHead:
    """Each frame is a room's name, or an empty one for no room, and an upright image. They come as they were filmed."""
    backbone, random = Backbone(), np.random.default_rng(0)
    names, images = _by_room(frames, backbone)
    rooms = np.repeat(np.arange(len(images)), [len(one) for one in images])
    uprights = [image for one in images for image in one]
    words = learn_words([backbone.features(image) for image in uprights[:: math.ceil(len(rooms) / SAMPLE_FRAMES)]])
    pooled = np.array(
        [[pool(backbone.features(view), words) for view in _views(image, random)] for image in uprights], np.float32
    )
    starts = np.searchsorted(rooms, np.arange(len(images)))
    bar = _elsewhere_score(words, pooled[: starts[-1]], rooms[: starts[-1]])
    return RoomHead(names, starts, _fit(words, pooled, rooms), bar)


def _by_room(frames: Iterable[tuple[str, Pixels]], backbone: Backbone) -> tuple[tuple[str, ...], list[list[Pixels]]]:
    """The names, and the images of each room and lastly of no room."""
    found: dict[str, tuple[str, list[Pixels]]] = {}
    outside: list[Pixels] = []
    left = MOST_FRAMES
    for name, run in groupby(frames, itemgetter(0)):
        images = [backbone.upright(pixels, 0.0) for _, pixels in islice(run, left + 1)]
        if name:
            # A covered lens must not be that room, nor the corridor that one faces on the way out of it.
            inside = [one for one in images[:-LEAVING_FRAMES] if cv2.meanStdDev(one)[1].max() > BLANK_GREY_LEVELS]
            found.setdefault(name_key(name), (name, []))[1].extend(inside)
        outside += images[-LEAVING_FRAMES:] if name else images
        if (left := left - len(images)) < 0 or len(found) > MOST_ROOMS:
            raise InputError(f"a site takes {MOST_ROOMS} rooms and {MOST_FRAMES} frames; split it, or film less")
    if not found:
        raise InputError("no frame has a room's name; name a room in the list beside the video")
    for name, images in found.values():
        if len(images) < FEWEST_FRAMES_A_ROOM:
            raise InputError(f"{name!r} has {len(images)} frames to learn from; film it for longer, with light")
    return tuple(name for name, _ in found.values()), [*(images for _, images in found.values()), outside]


def _views(image: Pixels, random: np.random.Generator) -> list[Pixels]:
    return [image, *(another_view(image, FOCAL_WIDTHS * image.shape[1], random)[0] for _ in range(EXTRA_VIEWS))]


def _fit(words: NDArray[np.float32], pooled: NDArray[np.float32], rooms: NDArray[np.intp]) -> Regressor:
    """A frame shares its view with those just before and after it in its room."""
    steps = range(-2, 3)
    bands = [math.exp(-(step**2) / 2) * (rooms[abs(step) :] == rooms[: len(rooms) - abs(step)]) for step in steps]
    overlaps = sparse.diags_array(bands, offsets=steps, format="csr", dtype=np.float32)
    return fit_head(words, np.concatenate(pooled), overlaps[np.arange(len(rooms)).repeat(pooled.shape[1])])


def _elsewhere_score(words: NDArray[np.float32], pooled: NDArray[np.float32], rooms: NDArray[np.intp]) -> float:
    """What a room scores when it is left out of the training. That is higher where rooms look alike."""
    step = math.ceil(len(rooms) / FOLD_FRAMES)
    pooled, rooms, scores = pooled[::step], rooms[::step], []
    for fold in range(FOLDS):
        is_out = rooms % FOLDS == fold
        if is_out.any() and (~is_out).sum() >= FEWEST_FRAMES_A_ROOM:
            head = _fit(words, pooled[~is_out], rooms[~is_out])
            scores.append((pooled[is_out, 0] @ head.weights.T * head.scales).max(axis=1))
    return max(LOWEST_BAR, float(np.median(np.concatenate([*scores, [LOWEST_BAR]]))))

"""Painting people out of a frame, so that neither a camera fix nor a site's map rests on them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from device.people.person import Person
from device.people.sighting import Viewpoint
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics

Mask = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture

FLESH_M, UNSEEN_LEGS_M = 0.2, 0.9  # round the joints, and below hips whose legs were not seen
_AROUND = FLESH_M * np.vstack([np.eye(3), -np.eye(3)])


def masks_of(people: Iterable[Person], t_ns: int, viewpoint: Viewpoint) -> tuple[Mask, ...]:
    """Round where each will be at that time."""
    masks, size = [], (viewpoint.intrinsics.width, viewpoint.intrinsics.height)
    for person in people:
        last = person.sightings[-1]
        joints = np.where(np.isnan(last.joints), last.position - (0, 0, UNSEEN_LEGS_M), last.joints)
        pixels = viewpoint.pixels((joints[:, None] + _AROUND).reshape(-1, 3) + person.shift_by(t_ns))
        if viewpoint.shows(pixels).any():
            shares = (np.column_stack([pixels.real, pixels.imag])[np.isfinite(pixels)] / size).clip(0, 1)
            masks.append((*shares.min(axis=0).tolist(), *shares.max(axis=0).tolist()))
    return tuple(masks)


def masked_colour(colour: ColourImage, masks: Sequence[Mask]) -> ColourImage:
    if not masks:
        return colour
    pixels = colour.decode()
    plain = pixels[::16, ::16].mean(axis=(0, 1))
    for mask in masks:
        pixels[_window(mask, colour.intrinsics)] = plain
    return replace(colour, encoded=cv2.imencode(".bmp", pixels)[1].tobytes())  # quick, and it is never stored


def masked_depth(depth: DepthImage | None, masks: Sequence[Mask]) -> DepthImage | None:
    """No reading, which is neither a surface nor free space."""
    if depth is None or not masks:
        return depth
    millimetres = depth.millimetres.copy()
    for mask in masks:
        millimetres[_window(mask, depth.intrinsics)] = 0
    return replace(depth, millimetres=millimetres)


def _window(mask: Mask, optics: Intrinsics) -> tuple[slice, slice]:
    left, top, right, bottom = np.rint(np.array(mask) * ([optics.width, optics.height] * 2)).astype(int)
    return slice(top, bottom), slice(left, right)

"""Doing the dialogue's errands, outside the engine. Each stage is loaded when it is first needed."""

import numpy as np
from numpy.typing import NDArray

from device.dialogue.messages import Dictated, FindObjects, Follow, Followed, ObjectsFound, ReadSigns, SignsRead, Undone
from device.directions.way import Way
from device.site.model import Site
from firmware_bridge.errors import InputError


def read_signs(errand: ReadSigns, site: Site | None) -> SignsRead | Undone:
    from device.signs.reader import SignReader

    try:
        reader = SignReader(site.places if site else ())
    except ImportError:
        return Undone(errand.t_ns, "sign_missing")
    return SignsRead(errand.t_ns, reader.read(errand.frame, errand.odom_from_camera))


def find_objects(errand: FindObjects) -> ObjectsFound:
    from device.objects.detector import detect

    return ObjectsFound(errand.t_ns, tuple(detect(errand.points)))


def take_dictation(t_ns: int, samples: NDArray[np.int16], site: Site) -> Dictated | Undone:
    from device.voice.dictation import Dictation

    try:
        text, *others = Dictation(site.places).transcripts(samples)
    except InputError:
        return Undone(t_ns, "dictation_missing")
    return Dictated(t_ns, text, tuple(others))


def follow(errand: Follow, site: Site) -> Followed:
    from device.directions.follower import Follower

    floor = next(floor for floor in site.floors if floor.name == errand.floor)
    found = Follower(site, floor).follow(errand.text, np.array(errand.position), errand.heading_rad, errand.others)
    return Followed(errand.t_ns, way=found) if isinstance(found, Way) else Followed(errand.t_ns, refusal=found)

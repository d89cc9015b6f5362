import socket
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.geometry import BODY_FROM_OPTICAL, rigid
from device.signs.reader import SignReader
from device.signs.sign import LONGEST_TEXT, Names
from device.site.model import Place
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.readings import CameraFrame
from tests.clinic import Talk

OPTICS = Intrinsics(640, 480, 460.0, 460.0, 319.5, 239.5)
PLACES = [Place(name, "", 0, 0) for name in ("room 214", "ward 1", "first aid room", "218", "café")]


def picture(*lines):
    pixels = np.full((480, 640, 3), 190, np.uint8)
    for text, left, bottom in lines:
        cv2.putText(pixels, text, (left, bottom), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (20, 20, 20), 2)
    return ColourImage(OPTICS, cv2.imencode(".jpg", pixels)[1].tobytes())


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["R00M 2I4"], ("room 214", True)),
        (["FIRST AID", "ROOM"], ("first aid room", True)),
        (["CAFÉ"], ("café", True)),
        (["R00M 215"], ("room 215", False)),
        (["Room 2.14"], ("room 2.14", False)),
        (["Ward L"], ("ward L", False)),
        (["21B"], ("21B", False)),
        (["ROOM 214", "CLOSED"], ("room 214, closed", False)),
        (["WET FLOOR", "ICU"], ("wet floor, ICU", False)),
        (["WC →"], ("WC", False)),
    ],
)
def test_only_look_alikes_are_put_right(lines, told):
    assert Names(PLACES).checked(lines) == told


@given(st.lists(st.text()))
def test_any_text_is_speakable(lines):
    text, _ = Names(PLACES).checked(lines)
    assert len(text) <= LONGEST_TEXT
    assert set(text).isdisjoint("[]{}\n")


def test_signs_are_read_and_placed_with_no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    colour = picture(("Wet floor", 470, 400), ("FIRST AID", 20, 200), ("ROOM", 40, 228))
    depth = DepthImage(OPTICS.subsampled(320, 240), np.full((240, 320), 2000, np.uint16))
    reader, pose = SignReader(PLACES), rigid(BODY_FROM_OPTICAL)
    known, other = reader.read(CameraFrame(0, colour, depth), pose)
    assert (known.text, known.is_place, other.text, other.is_place) == ("first aid room", True, "Wet floor", False)
    assert (known.heading_rad, known.distance_m) == pytest.approx((0.48, 2.26), abs=0.05)
    assert other.heading_rad < 0
    assert reader.read(CameraFrame(0, picture(), None), pose) == ()


def test_the_wearer_hears_the_sign_or_why_not(monkeypatch):
    talk = Talk(0, degrees=130, picture=picture(("CANTEEN", 500, 200)))
    assert talk("read the sign") == "Reading. Sign, 1 o'clock. It says: kitchen. I know that place."
    assert Talk(0)("read the sign") == "The camera gives me no picture to read."
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    assert talk("read the sign") == "Reading. I cannot read signs, as that part is not installed."

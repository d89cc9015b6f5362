import math
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from device.cues.words import COLOUR_WORDS
from device.describe.colours import Glimpse, without_colour
from device.describe.describer import CONCISE_WORDS, Describer, View, described
from device.describe.thing import Thing
from device.geometry import BODY_FROM_OPTICAL, apply, pixel_rays, rigid
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.odometry.motion import Motion
from device.settings import Settings
from device.site.model import Place
from firmware_bridge.camera import ColourImage, DepthImage
from firmware_bridge.readings import CameraFrame
from tests.clinic import CLINIC, Talk
from tests.site_surveys import FLOOR, LENS, STAIRS_DOWN, WALLS, cast

CABINET = (3.6, 4.0, 0.2, 0.6, 0, 1.1)


def test_a_room_is_told_by_its_door_and_from_inside_by_its_way_out():
    assert Talk(6.5)("what is around me") == "Door to kitchen, 11 o'clock, 2 metres. Stairs down, 12 o'clock, 5 metres."
    assert Talk(6.5, degrees=180)("left and right", "where am I") == (
        "This is the ground floor. Nearest to you: Door to kitchen, behind right, 2 metres."
    )
    assert Talk(7, 4)("what is around me").startswith("You are at kitchen. ")
    assert "Doorway, 3 o'clock, 2 metres." in Talk(8.4, 4.2)("detailed descriptions", "what is around me")


def test_the_detailed_styles_differ_in_colour():
    talk = Talk(6.5)
    detailed = talk("detailed descriptions", "what is around me")
    assert detailed.startswith("You are in a passage, 2 metres wide. One way is 12 o'clock, the other is 6 o'clock.")
    assert "A red door, with a steel handle. The floor is blue." in detailed
    assert talk("no colour", "what is around me") == detailed.replace("red ", "").replace(" The floor is blue.", "")
    assert Talk(7, 4)("no colour", "take me to the kitchen").endswith("kitchen. A door, with a steel handle.")


@settings(max_examples=12)
@given(st.floats(-math.pi, math.pi), st.floats(1.5, 2.2), st.floats(-math.pi, math.pi))
def test_the_hour_comes_from_geometry(towards_rad, distance_m, heading_rad):
    x_m, y_m = 8.5 + distance_m * math.cos(towards_rad), 4.7 + distance_m * math.sin(towards_rad)
    site = replace(CLINIC, floors=CLINIC.floors[1:], places=(Place("desk", "the ground floor", x_m, y_m),), landings=())
    said = Talk(8.5, 4.7, math.degrees(heading_rad), site)("tap talk", "hold menu", "tap menu", "hold menu")
    hour = int(re.search(r"desk, (\d+) o'clock, [12] metre", said)[1])
    assert abs(math.remainder(-hour * math.pi / 6 - (towards_rad - heading_rad), math.tau)) <= math.pi / 12 + 1e-6


names = st.lists(st.sampled_from(["big", "east", "ward"]), min_size=1, max_size=20).map(" ".join)
offsets = st.complex_numbers(max_magnitude=15)


@given(st.lists(st.builds(Thing, st.just("place"), names, offsets)), offsets, st.sampled_from(["clock", "sides"]))
def test_a_concise_description_keeps_to_its_words_and_never_leaves_out_a_drop(things, drop, bearings):
    opening, settings = ["I cannot see the floor."], Settings(bearings=bearings)
    assert len(" ".join(described(opening, things, settings)).split()) <= CONCISE_WORDS
    said = " ".join(described(opening, [*things, Thing("drop", "Drop", drop)], settings))
    assert len(said.split()) <= CONCISE_WORDS
    assert "Drop" in said


def walked_to(x_m, boxes):
    """With no site. Everything is grey, but for a red cabinet."""
    guide = Guide(None, Settings())
    lookout = Lookout(Settings(), guide)
    facing = Rotation.from_euler("Y", 20, degrees=True).as_matrix() @ BODY_FROM_OPTICAL
    for step, x in enumerate(np.linspace(x_m - 2.5, x_m, 25)):
        metres = cast(boxes, pose := rigid(facing, (x, 0, 1.4)))
        motion, depth = Motion(step * 10**8, pose, 0, 1, 0, 0), DepthImage(LENS, np.uint16(metres * 1000))
        lookout.see(motion.t_ns, depth, pose, motion, False)
    points = apply(pose, (pixel_rays(LENS) * metres[..., None]).reshape(-1, 3)).reshape(*metres.shape, 3)
    is_cabinet = (np.abs(points - (3.8, 0.4, 0.55)) < (0.22, 0.22, 0.57)).all(axis=-1)
    pixels = np.where(is_cabinet[..., None], np.uint8([30, 30, 200]), np.uint8(128))
    glimpse = Glimpse(CameraFrame(0, ColourImage(LENS, cv2.imencode(".png", pixels)[1].tobytes()), depth), pose)
    describer = Describer(guide.whereabouts, lookout)
    return lambda ask, **settings: " ".join(
        getattr(describer, ask)((), Settings(**settings), View(motion, glimpse, False))
    )


def test_what_the_camera_has_seen_is_told_without_a_site():
    say = walked_to(2.0, [FLOOR, *WALLS, CABINET])
    assert say("ahead") == "Obstacle, 12 o'clock, 1 metre."
    assert "Obstacle, 12 o'clock, 1 metre. It is at least waist high. It looks red." in say(
        "ahead", describing="detailed"
    )
    around = say("around", describing="no_colour", bearings="sides")
    assert "Wall, on your left, 1 metre." in around
    assert "Wall, on your right, 1 metre." in around
    assert "looks" not in around


def test_a_drop_is_never_put_further_than_it_is_and_unseen_floor_is_not_called_clear():
    assert walked_to(4.2, [FLOOR, *WALLS, *STAIRS_DOWN])("ahead").startswith("Drop, 12 o'clock, 1 metre.")
    assert walked_to(1.0, [FLOOR, *WALLS])("ahead") == "No obstacle seen ahead."
    assert walked_to(1.0, WALLS)("ahead") == "I cannot see the floor."


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("A dark red armchair stands by an orange wall.", "An armchair stands by a wall."),
        ("Black and white tiles lead in. The door is green.", "Tiles lead in."),
        ("The door is blue and the handle is on the left.", "the handle is on the left."),
        ("A shredder stands in the tank room.", "A shredder stands in the tank room."),
    ],
)
def test_colour_is_taken_out_and_the_rest_kept(text, plain):
    assert without_colour(text) == plain


@given(st.lists(st.sampled_from(["red", "Blue", "dark", "a", "and", "door", "is", ",", ".", "-", " ", " ", " "])))
def test_no_colour_survives(pieces):
    assert set(re.findall(r"\w+", without_colour(" ".join(pieces)).lower())).isdisjoint(COLOUR_WORDS)

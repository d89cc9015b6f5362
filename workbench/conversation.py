"""The device's dialogue and guide, for someone who stands still at a known spot and types."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from device.cues.cue import Cue, Priority
from device.describe.colours import Glimpse
from device.dialogue import clerk
from device.dialogue.dialogue import SETTING_OUT, Dialogue
from device.dialogue.gestures import MENU, STOP, TALK
from device.dialogue.messages import Dictated, Follow, Kept, ReadSigns, Report
from device.fusion.belief import Belief
from device.geometry import BODY_FROM_OPTICAL, about_z, rigid
from device.grid import Cell
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.guide.route import towards
from device.guide.wearer import CAMERA_AHEAD_M
from device.health import Health
from device.odometry.motion import Motion
from device.rooms.plan import RoomPlan
from device.settings import Settings
from device.site.model import CAMERA_HEIGHT_M, Place, Site, name_key
from device.voice.grammar import Grammar
from firmware_bridge.camera import ColourImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, TICK_NS, ButtonChange, CameraFrame, Heard, Request

FIRST_INSTRUCTION_TICKS = 300
BUTTONS = {"stop": STOP, "menu": MENU, "talk": TALK}
PRESSES_NS = {"tap": SECOND_NS // 10, "hold": 8 * SECOND_NS // 10}
NEWS = (*SETTING_OUT, "by_way_of", "stop")  # what may come before the first instruction
VIEW_RAD, LARGEST_SIDE = math.radians(70), 1280


class Conversation:
    """Time passes only as far as a route's first instruction, since nobody walks."""

    def __init__(self, site: Site, spot: Place, heading_rad: float, picture: ColourImage | None = None) -> None:
        self._site, self._picture, self._grammar = site, picture, Grammar(site.places)
        self._guide = guide = Guide(site, settings := Settings())
        self._dialogue = Dialogue(guide, Lookout(settings, guide), Health(), Kept(settings))
        height_m = next(floor.height_m for floor in site.floors if floor.name == spot.floor) + CAMERA_HEIGHT_M
        camera = np.array([spot.x_m, spot.y_m]) + CAMERA_AHEAD_M * towards(heading_rad)
        pose = rigid(about_z(heading_rad) @ BODY_FROM_OPTICAL, (*camera, height_m))
        self._motion = Motion(0, pose, heading_rad, 0.0, 0.0, 0.0)
        self._tick()
        guide.whereabouts.room = RoomPlan(site).at(spot.floor, np.array([spot.x_m, spot.y_m]))

    def answer(self, sentence: str) -> list[Cue]:
        how, _, button = name_key(sentence).partition(" ")
        if how in PRESSES_NS and button in BUTTONS:
            cues = self._press(BUTTONS[button], PRESSES_NS[how])
        elif self._dialogue.awaits_directions(self._motion.t_ns):
            cues = self._dictate(sentence)
        else:
            heard = self._grammar.understand(sentence)
            cues = self._take(Heard(self._motion.t_ns, heard.intent, heard.place, heard.choices))
        return cues + (self._first_instruction() if any(cue.kind in SETTING_OUT for cue in cues) else [])

    def _dictate(self, sentence: str) -> list[Cue]:
        if (heard := self._grammar.understand(sentence)).intent == "stop":
            return self._take(Heard(self._motion.t_ns, heard.intent))
        self._press(TALK, PRESSES_NS["hold"])
        return self._take(Dictated(self._motion.t_ns, sentence))

    def _press(self, button: int, duration_ns: int) -> list[Cue]:
        cues = self._take(ButtonChange(self._motion.t_ns, button, True))
        self._tick(duration_ns)
        return cues + self._take(ButtonChange(self._motion.t_ns, button, False))

    def _take(self, reading: Request | Report) -> list[Cue]:
        cues = [self._dialogue.voiced(cue) for cue in self._dialogue.take(reading, self._motion.t_ns)]
        for errand in self._dialogue.errands():
            if isinstance(errand, ReadSigns):
                cues += self._take(clerk.read_signs(errand, self._site))
            elif isinstance(errand, Follow):
                cues += self._take(clerk.follow(errand, self._site))
        return cues

    def _first_instruction(self) -> list[Cue]:
        cues: list[Cue] = []
        for _ in range(FIRST_INSTRUCTION_TICKS):
            self._tick()
            cues += (told := self._guide.update(self._motion))
            if any(cue.kind not in NEWS and cue.priority <= Priority.VEER for cue in told):
                break
        cues = [self._dialogue.voiced(cue) for cue in cues]
        return cues + [self._dialogue.voiced(cue) for cue in self._tick()]  # what follows an arrival

    def _tick(self, duration_ns: int = TICK_NS) -> list[Cue]:
        self._guide.locate(self._motion, Belief(np.eye(4), 0.0, 0.0, sure=True))
        cues = self._dialogue.tick(self._motion.t_ns, self._motion)
        self._motion = motion = replace(self._motion, t_ns=self._motion.t_ns + duration_ns)
        if self._picture:
            self._dialogue.see(Glimpse(CameraFrame(motion.t_ns, self._picture, None), motion.odom_from_camera))
        return cues


def spot_in(site: Site, at: str | None, floor_name: str | None) -> Place:
    if not site.floors:
        raise InputError(f"{site.name} has no floor to stand on; build it from a survey that sees the floor")
    if at is None and not site.places:
        raise InputError(f"{site.name} has no places; say where to stand with --at X,Y")
    key = name_key(at or site.places[0].name)
    for place in sorted(site.places, key=lambda place: place.key != key):
        if key in map(name_key, (place.name, *place.aliases)):
            return place
    try:
        x_m, y_m = map(float, key.split(","))
    except ValueError:
        raise InputError(f"{at!r} is neither a place nor X,Y; `handrail site info` lists the places") from None
    floors = [floor for floor in site.floors if floor_name is None or name_key(floor.name) == name_key(floor_name)]
    if len(floors) != 1:
        raise InputError(f"give --floor, as one of {[floor.name for floor in site.floors]}")
    plan = floors[0].grid
    if not (abs(x_m) < 1e7 and abs(y_m) < 1e7) or plan.sample(plan.cells, (x_m, y_m)) != Cell.FREE:
        raise InputError(f"{at} is not open floor on {floors[0].name}; choose a spot that can be walked on")
    return Place(key, floors[0].name, x_m, y_m)


def picture_in(path: Path) -> ColourImage:
    """As a camera with a usual view would have given it."""
    data = np.frombuffer(path.read_bytes(), np.uint8)
    if not len(data) or (pixels := cv2.imdecode(data, cv2.IMREAD_COLOR)) is None:
        raise InputError(f"{path} is not a picture; give a JPEG or a PNG")
    scale = min(1.0, LARGEST_SIDE / max(pixels.shape))
    width, height = (max(1, round(side * scale)) for side in pixels.shape[1::-1])
    pixels, focal = (
        cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA),
        width / 2 / math.tan(VIEW_RAD / 2),
    )
    optics = Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
    return ColourImage(optics, cv2.imencode(".png", pixels)[1].tobytes())

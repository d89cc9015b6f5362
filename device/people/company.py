"""The engine's part: who is about, who is on a collision course, and what of their doings concerns the wearer."""

import math

import numpy as np

from device.cues.cue import Cue
from device.cues.phrasing import away_words, bearing_words, side_of
from device.cues.table import make_cue
from device.cues.words import words
from device.geometry import Array, Transform, wrap_angle
from device.odometry.motion import Motion
from device.people.masks import Mask, masks_of
from device.people.meeting import MOVING_M_S, meeting_in_s
from device.people.messages import PeopleRequest, PeopleSeen
from device.people.person import Person
from device.people.sighting import Viewpoint
from device.settings import Settings
from firmware_bridge.readings import SECOND_NS, CameraFrame

STALE_NS = 2 * SECOND_NS  # of a person, of an answer, and of a request that may be lost with its process
WARNING_S, WAITING_S = 1.9, 3.5  # before a meeting
WALKING_M_S, SETTING_OFF_M_S = 0.25, 0.8
STEP_M = 1.2  # between two middles
REPEAT_STOP_NS, LONGEST_WAIT_NS = 3 * SECOND_NS, 6 * SECOND_NS
AHEAD_RAD, FACING_RAD = math.radians(12), math.radians(50)
# What is told unasked, from how near. All but a fall must be done towards the wearer.
CONCERNS_M = {"falling": math.inf, "waving": math.inf, "offering_hand": 2.5, "nodding": 2.0, "shaking_head": 2.0}
RETELL_NS, SAME_SPOT_M = 20 * SECOND_NS, 1.5
MOST_LISTED = 4
BUSY_NS = 180 * SECOND_NS


class Company:
    def __init__(self) -> None:
        self.is_waiting = False  # for someone to pass, before the guide leads on
        self.floor_m = math.inf  # its height in the `odom` frame, once that is known
        self._seen, self._believed = PeopleSeen(), list[Person]()
        self._asked_ns: int | None = None
        self._stopped_ns, self._met_ns = -LONGEST_WAIT_NS, -BUSY_NS
        self._told: list[tuple[int, str, Array]] = []  # by place, since one who is lost and found has a new number

    def around(self, now_ns: int) -> list[Person]:
        return [one for one in self._believed if now_ns - one.seen_ns < STALE_NS]

    def is_busy(self, now_ns: int) -> bool:
        """Whether anyone has been seen lately, so that there may be others who were not."""
        return now_ns - self._met_ns < BUSY_NS

    def is_anyone_passing(self, motion: Motion) -> bool:
        """Whether someone on the move is within a step, or would be met if the wearer set off."""
        return any(
            meeting_in_s(course, motion.position, SETTING_OFF_M_S * _way(motion)) < WAITING_S
            or (math.hypot(*course.velocity) > MOVING_M_S and math.dist(course.position, motion.position[:2]) < STEP_M)
            for course in (person.at(motion.t_ns) for person in self.around(motion.t_ns))
        )

    def request(self, frame: CameraFrame, odom_from_camera: Transform) -> list[PeopleRequest]:
        """One at a time, so a slow device looks less often and is never behind."""
        if frame.colour is None or (self._asked_ns is not None and frame.t_ns - self._asked_ns < STALE_NS):
            return []
        self._asked_ns = frame.t_ns
        return [PeopleRequest(frame, odom_from_camera, self._seen)]

    def take(self, seen: PeopleSeen) -> None:
        if seen.t_ns == self._asked_ns:
            self._seen, self._asked_ns = seen, None
            self._believed = [one.above(self.floor_m) for one in seen.people if one.is_believed(self.floor_m)]
            if self.around(seen.t_ns):
                self._met_ns = seen.t_ns

    def masks(self, frame: CameraFrame, odom_from_camera: Transform) -> tuple[Mask, ...]:
        assert frame.colour
        return masks_of(self.around(frame.t_ns), frame.t_ns, Viewpoint(frame.colour.intrinsics, odom_from_camera))

    def warnings(self, motion: Motion, may_stop: bool) -> list[Cue]:
        now_ns, way = motion.t_ns, _way(motion)
        courses = [person.at(now_ns) for person in self.around(now_ns)] if may_stop else []
        self.is_waiting &= now_ns - self._stopped_ns < LONGEST_WAIT_NS and any(
            meeting_in_s(course, motion.position, SETTING_OFF_M_S * way) < WAITING_S for course in courses
        )
        if motion.speed_m_s < WALKING_M_S or now_ns - self._stopped_ns < REPEAT_STOP_NS or not courses:
            return []
        times_s = [meeting_in_s(course, motion.position, motion.speed_m_s * way) for course in courses]
        if min(times_s) > WARNING_S:
            return []
        self._stopped_ns, self.is_waiting = now_ns, True
        angle_rad = _bearing(courses[np.argmin(times_s)].position, motion)
        motor = "centre" if abs(angle_rad) < AHEAD_RAD else side_of(angle_rad)
        return [make_cue("person_stop", now_ns, motor=motor, where="ahead" if motor == "centre" else f"ahead {motor}")]

    def news(self, motion: Motion, settings: Settings) -> list[Cue]:
        now_ns = motion.t_ns
        self._told = [told for told in self._told if now_ns - told[0] < RETELL_NS]
        for person in self.around(now_ns):
            action, position = person.doing(now_ns), person.course.position
            if action is None or not _concerns(person, action, motion):
                continue
            if not any(action == told and math.dist(position, spot) < SAME_SPOT_M for _, told, spot in self._told):
                self._told.append((now_ns, action, position))
                return [make_cue("person_doing", now_ns, words=_sentence(person, motion, settings))]
        return []

    def who(self, motion: Motion, settings: Settings) -> list[str]:
        """The nearest first."""
        if not self._seen.searches or motion.t_ns - self._seen.t_ns > STALE_NS:
            return [words("people_unseen")]
        people = sorted(self.around(motion.t_ns), key=lambda one: math.dist(one.course.position, motion.position[:2]))
        told = [_sentence(person, motion, settings) for person in people[:MOST_LISTED]]
        return told + [words("more_people")] * (len(people) > MOST_LISTED) or [words("nobody")]


def _concerns(person: Person, action: str, motion: Motion) -> bool:
    to_wearer = motion.position[:2] - person.course.position
    distance_m = float(np.linalg.norm(to_wearer))
    if distance_m > CONCERNS_M.get(action, 0):
        return False
    return action == "falling" or bool(person.facing @ to_wearer > distance_m * math.cos(FACING_RAD))


def _sentence(person: Person, motion: Motion, settings: Settings) -> str:
    course, action = person.at(motion.t_ns), person.doing(motion.t_ns)
    apart = course.position - motion.position[:2]
    distance_m, doing = float(np.linalg.norm(apart)), f"is_{action}"
    if action == "walking" and abs(receding := course.velocity @ apart) > MOVING_M_S * distance_m:
        doing = "is_leaving" if receding > 0 else "is_coming"
    bearing = bearing_words(_bearing(course.position, motion), settings)
    style, away = "_at" if settings.bearings == "clock" else "", away_words(distance_m, settings)
    if action in (None, "other"):
        return words(f"someone_there{style}", bearing=bearing, away=away)
    return f"{words(f'someone{style}', bearing=bearing, away=away)} {words(doing)}"


def _way(motion: Motion) -> Array:
    return np.array([math.cos(motion.heading_rad), math.sin(motion.heading_rad)])


def _bearing(position: Array, motion: Motion) -> float:
    x, y = position - motion.position[:2]
    return wrap_angle(math.atan2(y, x) - motion.heading_rad)

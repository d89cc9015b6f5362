"""One person as followed from picture to picture. A number tells them from the others in view, and no longer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from device.geometry import Array
from device.people.actions import likeliest_action
from device.people.course import Course, error_of
from device.people.meeting import MOVING_M_S
from device.people.sighting import Sighting
from device.people.skeleton import HIPS, OF_THE_HEAD, SHOULDERS, Action
from firmware_bridge.readings import SECOND_NS

REMEMBERED_NS = 22 * SECOND_NS // 10
FEWEST_SIGHTINGS = 4  # that show an action
SURE = 0.65
ORDINARY = ("standing", "walking", "sitting")  # these need less proof
SITTING_DROP_M, FALLEN_M = 0.15, 0.35
MOST_SURPRISE = 16.0


@dataclass(frozen=True, slots=True)
class Person:
    number: int
    course: Course  # at the last sighting
    times_ns: tuple[int, ...]
    sightings: tuple[Sighting, ...]  # the last few
    guess: Action | None = None  # from the latest sightings alone
    action: Action | None = None  # the last guess that was sure, and that the one before it agreed with
    action_ns: int = 0  # when that last held
    walked_at_m: float = math.inf  # the height of their hips when they last walked
    was_up: bool = False  # they have been seen to stand, walk or sit

    @property
    def seen_ns(self) -> int:
        return self.times_ns[-1]

    @property
    def is_confirmed(self) -> bool:
        return len(self.times_ns) > 1

    @property
    def facing(self) -> Array:
        """A unit vector along the floor."""
        joints = np.array([sighting.joints for sighting in self.sightings[-3:]])
        x, y, _ = (joints[:, [SHOULDERS[0], HIPS[0]]] - joints[:, [SHOULDERS[1], HIPS[1]]]).sum(axis=(0, 1))
        return np.array([y, -x]) / max(np.hypot(x, y), 1e-6)

    def is_believed(self, floor_m: float) -> bool:
        """Furniture can pass for someone, but does not move; and a stop cannot wait for a third look."""
        if math.hypot(*self.course.velocity) > MOVING_M_S:
            return True
        is_aloft = all(sighting.is_aloft(floor_m) for sighting in self.sightings)
        return not is_aloft and (len(self.times_ns) > 2 or self.action is not None)

    def above(self, floor_m: float) -> "Person":
        """Without a fall that has left their hips as high as a seat."""
        is_down = self.sightings[-1].position[2] - floor_m < FALLEN_M
        return replace(self, action=None) if self.action == "falling" and not is_down else self

    def at(self, t_ns: int) -> Course:
        return self.course.after((t_ns - self.seen_ns) / SECOND_NS)

    def shift_by(self, t_ns: int) -> Array:
        """How far they will have moved since they were seen."""
        return np.append(self.course.velocity * (t_ns - self.seen_ns) / SECOND_NS, 0)

    def doing(self, t_ns: int) -> Action | None:
        return self.action if t_ns - self.action_ns < REMEMBERED_NS // 2 else None

    def seen(self, t_ns: int, sighting: Sighting, is_anchored: bool) -> "Person":
        course = self.at(t_ns).seen_at(sighting.position, _error(sighting))
        kept = max(sum(t_ns - then_ns < REMEMBERED_NS for then_ns in self.times_ns), 1)
        times_ns, sightings = (*self.times_ns[-kept:], t_ns), (*self.sightings[-kept:], sighting)
        guess, action, action_ns, walked_at_m = None, self.action, self.action_ns, self.walked_at_m
        if len(times_ns) >= FEWEST_SIGHTINGS:
            t_s, joints = (np.array(times_ns) - t_ns) / SECOND_NS, np.array([one.joints for one in sightings])
            guess, chance = likeliest_action(t_s, joints, is_anchored)
            if guess in OF_THE_HEAD and self.facing @ sighting.from_camera[:2] > 0:  # the nose is only guessed at
                guess = "standing"
            if guess == "falling" and not self.was_up:  # furniture that passes for a body lurches about
                guess = "other"
            if guess == "walking" and chance > SURE:
                walked_at_m = float(sighting.position[2])
            elif guess == "sitting" and sighting.position[2] > walked_at_m - SITTING_DROP_M:  # legs seen from above
                guess = "standing"
            is_sure, is_repeated = chance > SURE, guess == self.guess
            if guess == action or (is_sure or is_repeated if guess in ORDINARY else is_sure and is_repeated):
                action, action_ns = guess, t_ns
        was_up = self.was_up or (action in ORDINARY and guess == action == self.guess)
        return Person(self.number, course, times_ns, sightings, guess, action, action_ns, walked_at_m, was_up)


def first_seen(number: int, t_ns: int, sighting: Sighting) -> Person:
    return Person(number, Course.starting(sighting.position, _error(sighting)), (t_ns,), (sighting,))


def matched(people: Sequence[Person], sightings: Sequence[Sighting], t_ns: int) -> dict[int, int]:
    """For each sighting of someone who is already followed, that person's index."""
    if not (people and sightings):
        return {}
    costs, courses = np.zeros((len(sightings), len(people))), [person.at(t_ns) for person in people]
    for row, column in np.ndindex(costs.shape):
        costs[row, column] = courses[column].surprise(sightings[row].position, _error(sightings[row]))
    # A vague track is surprised by nothing, and must not take a sighting from one that expected it.
    vagueness = np.array([np.log1p(100 * np.trace(course.covariance[:2, :2])) for course in courses])
    prices = np.where(costs < MOST_SURPRISE, costs + 2 * vagueness, 1e3).astype(np.float32)
    # The cheapest transport of whole units is the best assignment. Importing SciPy's solver would take 12 MB.
    supply, demand = (np.ones((count, 1), np.float32) for count in costs.shape)
    pairs = np.argwhere(cv2.EMD(supply, demand, cv2.DIST_USER, prices)[2] > 0.5)
    return {int(row): int(column) for row, column in pairs if costs[row, column] < MOST_SURPRISE}


def _error(sighting: Sighting) -> Array:
    return error_of(sighting.from_camera, sighting.by_depth)

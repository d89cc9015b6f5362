"""Whether the wearer and someone on the move will meet, if both keep on."""

import cmath
import math

import numpy as np

from device.geometry import Array
from device.people.course import Course

MOVING_M_S = 0.4  # anyone slower is an obstacle like any other, which the hazard path warns of and the guide goes round
TOUCHING_M = 0.65  # between two people's middles, with some to spare
PASSING_M = 0.9  # a course is too uncertain to count on a narrower miss
ONCOMING_RAD = math.radians(45)


def meeting_in_s(course: Course, position: Array, velocity: Array) -> float:
    """Infinite if they will not."""
    apart, closing = course.position - position[:2], velocity - course.velocity
    approach = float(apart @ closing)
    # Whoever comes from behind can see the wearer, who would only make it worse by stopping.
    if np.linalg.norm(course.velocity) < MOVING_M_S or approach <= 0 or apart @ velocity <= 0:
        return math.inf
    slack = approach**2 - (closing @ closing) * (apart @ apart - TOUCHING_M**2)
    return max(approach - math.sqrt(slack), 0.0) / float(closing @ closing) if slack > 0 else math.inf


def oncoming(course: Course, position: Array, heading_rad: float, speed_m_s: float) -> tuple[float, float]:
    """When someone who comes the other way will be upon the wearer, if ever, and how far to the left."""
    way = cmath.rect(1, heading_rad)
    apart, velocity = complex(*(course.position - position[:2])) / way, complex(*course.velocity) / way
    if abs(velocity) < MOVING_M_S or abs(cmath.phase(-velocity)) > ONCOMING_RAD:
        return math.inf, 0.0
    closing = speed_m_s - velocity
    miss = apart * abs(closing) / closing
    if miss.real <= 0 or abs(miss.imag) > PASSING_M:
        return math.inf, 0.0
    return (miss.real - TOUCHING_M) / abs(closing), (miss.imag + apart.imag) / 2  # a young track's direction is poor

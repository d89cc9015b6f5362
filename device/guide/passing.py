"""Making room for someone who comes the other way. A stop alone would leave the wearer standing in their path."""

import math
from dataclasses import replace

from device.cues.cue import Cue
from device.guide.guide import Guide
from device.guide.room import grazes
from device.guide.steering import TAP_RAD, straight_on
from device.guide.terrain import Terrain
from device.guide.wearer import Wearer, wearer_in
from device.odometry.motion import Motion
from device.people.company import WALKING_M_S, WARNING_S, Company
from device.people.meeting import oncoming
from firmware_bridge.readings import SECOND_NS

IN_TIME_S = (WARNING_S + 0.1, 5.0)  # any later, the stop would cut the tap short
AGAIN_NS = 3 * SECOND_NS
DEAD_ON_M = 0.2  # either side will do
KEEPS_RIGHT_M = 0.1
REACTION_S, SWERVE_M = 0.8, 1.2


class Passing:
    def __init__(self, guide: Guide, company: Company) -> None:
        self._guide, self._company, self._tapped_ns = guide, company, -AGAIN_NS

    def update(self, motion: Motion) -> list[Cue]:
        now_ns, here = motion.t_ns, self._guide.whereabouts
        if now_ns - self._tapped_ns < AGAIN_NS or motion.speed_m_s < WALKING_M_S or not self._guide.is_steering(now_ns):
            return []
        if not (people := self._company.around(now_ns)) or not here.terrain or not (wearer := here.on_plan(motion)):
            return []
        position = wearer_in(motion).position
        in_s, left_m = min(oncoming(one.at(now_ns), position, motion.heading_rad, motion.speed_m_s) for one in people)
        if not IN_TIME_S[0] < in_s < IN_TIME_S[1] or (angle_rad := swerve_rad(wearer, here.terrain, left_m)) is None:
            return []
        if cues := self._guide.swerve(wearer, angle_rad):
            self._tapped_ns = now_ns
        return cues


def swerve_rad(wearer: Wearer, terrain: Terrain, left_m: float) -> float | None:
    """The widest that there is room for, away from someone who is that far to the left; none beside a drop."""
    then = replace(wearer, position=straight_on(wearer, REACTION_S * wearer.speed_m_s)[-1])
    away = -1 if left_m > -KEEPS_RIGHT_M else 1
    for side in (away, -away) if abs(left_m) < DEAD_ON_M else (away,):
        for tap_rad in TAP_RAD[:0:-1]:
            course = straight_on(replace(then, heading_rad=wearer.heading_rad + side * tap_rad), SWERVE_M)
            if not grazes(course, terrain) and not any(map(terrain.has_drop_near, course[[0, -1]])):
                return math.copysign(tap_rad, side)
    return None

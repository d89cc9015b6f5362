from dataclasses import replace

import numpy as np
import pytest

from device.fusion.strangeness import Strangeness
from device.geometry import rigid
from device.odometry.motion import Ride
from device.site.model import Floor, Landing
from tests.device.fusion.test_fusion import HERE, Wearer, ever_sure, sure_of

FLOORS = [Floor(str(number), 3.5 * number, None) for number in range(3)]
ON = [rigid(np.eye(3), (0, 0, floor.height_m)) @ HERE for floor in FLOORS]
ALIKE = {"evidence": (40, 35, 30)}


def found(landings=()):
    wearer = Wearer(FLOORS, landings)
    assert sure_of(wearer.go(2, HERE)[-1], HERE)
    return wearer


def ride(wearer, *measured):
    wearer.motion = replace(wearer.motion, riding=True)
    assert not ever_sure(wearer.go(5, *ON, **ALIKE))
    wearer.motion = replace(wearer.motion, riding=False, last_ride=Ride(wearer.motion.t_ns, *measured))
    assert not ever_sure(wearer.go(3))


def test_a_measured_ride_and_a_fix_give_the_floor_though_all_look_alike():
    ride(wearer := found(), 6.6, 0.4)
    beliefs = wearer.go(3, *ON, **ALIKE)
    assert sure_of(beliefs[-1], ON[2])
    assert all(sure_of(belief, ON[2]) for belief in beliefs if belief.sure)


def test_a_stop_on_the_way_does_not_lose_the_count():
    ride(wearer := found(), 3.4, 0.3)
    ride(wearer, 3.6, 0.3)
    assert sure_of(wearer.go(3, *ON, **ALIKE)[-1], ON[2])


@pytest.mark.parametrize("measured", [(), (5.2, 0.8)])
def test_after_a_vague_ride_only_a_view_that_differs_gives_the_floor(measured):
    ride(wearer := found(), *measured)
    assert not ever_sure(wearer.go(9, *ON, speed=1, **ALIKE))
    assert sure_of(wearer.go(4, ON[1], speed=1)[-1], ON[1])


def test_a_floor_that_was_never_surveyed_is_not_taken_for_one_that_was():
    ride(wearer := found(), 10.5, 0.5)
    assert not ever_sure(wearer.go(9, ON[2]))


@pytest.mark.parametrize(("is_inertial", "seconds"), [(True, 21), (False, 4)])
def test_a_ride_that_cannot_be_felt_is_assumed_after_a_while_in_the_car(is_inertial, seconds):
    wearer = found([Landing("lift", "lift", "0", (5, 4), (5, 6))])
    wearer.motion = replace(wearer.motion, is_inertial=is_inertial)
    assert not ever_sure(wearer.go(seconds)[-1:] + wearer.go(2, *ON, **ALIKE))


def test_a_building_is_called_unmapped_once_and_only_after_many_views():
    wearer, strangeness = Wearer(), Strangeness()

    def told(seconds, speed, has_fix=False):
        steps = (wearer.go(0.6, speed=speed) for _ in range(round(seconds / 0.6)))
        return sum(strangeness.add(wearer.motion, has_fix, False) for _ in steps)

    assert told(60, 0) + told(60, 1.2, has_fix=True) == 0
    assert told(60, 1.2) == 1
    strangeness.add(wearer.motion, True, True)
    assert told(20, 1.2) == 0

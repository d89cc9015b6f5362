from functools import cache
from types import SimpleNamespace

from device.directions.follower import Follower
from device.site.model import Floor, Place
from workbench.directions.score import outcomes, told_routes
from workbench.simulator.building import make_building
from workbench.simulator.ground_truth import GroundTruth


@cache
def follower_on_true_plan(seed):
    building = make_building(seed)
    places = [Place(room.name, "1", *room.spot) for room in building.open_rooms]
    return Follower(SimpleNamespace(places=places, landings=()), Floor("1", 0, GroundTruth(building).grid))


def test_the_tuning_directions_end_at_their_goals_and_another_route_s_do_not():
    told = told_routes("dev")
    counts = outcomes(told, follower_on_true_plan)
    assert counts["right"] >= 0.9 * len(told)
    assert not counts["wrong"]
    swapped = [(route, text) for (route, _), (_, text) in zip(told, told[2:], strict=False)]
    assert outcomes(swapped, follower_on_true_plan)["right"] < 0.1 * len(told)

import numpy as np
import pytest

from device.geometry import BODY_FROM_OPTICAL, about_z, rigid
from device.grid import Cell, Grid
from device.guide.terrain import Terrain
from device.guide.traces import Traces
from device.hazards.surroundings import Surroundings
from firmware_bridge.camera import DepthImage, Intrinsics

NOTHING_NEARER = DepthImage(Intrinsics(64, 48, 38.5, 38.5, 31.5, 23.5), np.full((48, 64), 6000, np.uint16))
LOW, TALL, OVERHEAD = (0.1, 0.15, 0.2), np.arange(0.1, 1.7, 0.05), (1.7, 1.75, 1.8)
NEAR, BOX, FAR, AWAY = (2.32, 0.02), (1.02, 2.02), (3.62, 0.52), np.pi


class Watch:
    """A camera at the origin, over floor that has all been seen."""

    def __init__(self):
        self.traces, self.t_ns, self.origin_m = Traces(), 0, np.array([-4.8, -4.8])

    def see(self, seconds, *things, heading_rad=0.0, kind=Cell.OBSTACLE):
        points = np.array([(*spot, z) for spot, heights in things for z in heights]).reshape(-1, 3)
        plan = Grid(self.origin_m, 0.05, np.full((192, 192), Cell.FREE, np.uint8))
        plan.cells[*plan.index(points).T] = kind
        pose = rigid(about_z(heading_rad) @ BODY_FROM_OPTICAL, (0, 0, 1.3))
        for _ in range(round(10 * seconds)):
            self.t_ns += 100_000_000
            self.traces.see(self.t_ns, Surroundings(plan, points, points[:0], points[:0]), NOTHING_NEARER, pose)
        return self

    def has(self, spot):
        plan = self.traces.swept(np.zeros(2))
        return plan.sample(plan.cells, spot) > Cell.FREE


@pytest.mark.parametrize("rolled_m", [(0, 0), (0.55, -0.2)])
def test_a_footstep_counts_while_it_is_in_view_and_is_then_forgotten(rolled_m):
    watch = Watch().see(1, (BOX, LOW)).see(0.5, (NEAR, LOW), (BOX, LOW))
    assert watch.has(NEAR)
    watch.origin_m = watch.origin_m + rolled_m
    watch.see(0.1, (NEAR, LOW), (BOX, LOW), heading_rad=AWAY)
    assert (watch.has(NEAR), watch.has(BOX)) == (False, True)


@pytest.mark.parametrize(
    ("clear_s", "watched_s", "heights", "kind"),
    [
        (0, 0.3, LOW, Cell.OBSTACLE),  # a box, glimpsed in a turn
        (1, 2, LOW, Cell.OBSTACLE),  # a bag that was put down
        (1, 0.3, OVERHEAD, Cell.OBSTACLE),
        (1, 0.3, LOW, Cell.DROP),
        (1, 0.3, LOW, Cell.STAIRS_UP),
    ],
)
def test_what_may_not_be_seen_again_in_time_is_kept_even_in_doubt(clear_s, watched_s, heights, kind):
    watch = Watch().see(clear_s).see(watched_s, (NEAR, heights), kind=kind)
    watch.see(3, (NEAR, heights), heading_rad=AWAY, kind=kind).traces.doubt(np.array(NEAR), 1.5)
    assert watch.has(NEAR)


def test_something_low_and_far_off_counts_once_it_has_stayed():
    watch = Watch().see(1, (FAR, LOW))
    assert not watch.has(FAR)
    assert watch.see(1, (FAR, LOW)).has(FAR)
    assert Watch().see(0.1, (FAR, TALL)).has(FAR)


def test_someone_who_stood_is_doubted_only_while_out_of_view():
    watch = Watch().see(3, (NEAR, TALL))
    watch.traces.doubt(np.array(NEAR), 1.5)
    assert watch.has(NEAR)
    assert watch.see(1, (NEAR, TALL), heading_rad=AWAY).has(NEAR)
    watch.traces.doubt(np.array(NEAR), 1.5)
    assert not watch.has(NEAR)
    assert watch.see(0.1, (NEAR, TALL)).has(NEAR)


def test_someone_seen_to_go_leaves_the_terrain_even_where_no_floor_is_seen():
    terrain = Terrain(Grid(np.array([-6, -6]), 0.05, np.full((240, 240), Cell.FREE, np.uint8)))
    behind = (-3.02, 0.02)
    traces = (watch := Watch().see(1, (FAR, TALL), (behind, TALL))).traces
    terrain.observe(live := traces.swept(np.zeros(2)), np.eye(4), np.zeros(2))
    assert not terrain.clearance_at([FAR, behind]).any()
    gone = watch.see(0.1).traces.withdrawn()
    terrain.observe(Grid(live.origin_m, 0.05, 0 * live.cells), np.eye(4), np.zeros(2), gone)
    assert terrain.clearance_at([FAR, behind]).tolist() == pytest.approx([1.2, 0])


@pytest.mark.parametrize(("clear_s", "is_kept"), [(0, True), (1, False)])
def test_within_a_side_step_only_what_came_by_itself_is_doubted(clear_s, is_kept):
    beside = (0.82, 0.02)
    watch = Watch().see(clear_s).see(3, (beside, TALL)).see(1, (beside, TALL), heading_rad=np.pi / 2)
    watch.traces.doubt(np.array(beside), 1.5)
    assert watch.has(beside) == is_kept

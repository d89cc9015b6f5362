"""A technician's survey walk, written as the log that a device would record: noisy readings and names, and no poses."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from calibration.mapping.mapper import map_walks, moved_shots
from calibration.mapping.names import moved_marks
from calibration.mapping.resurvey import fitted
from calibration.sequence import Shot
from calibration.site_build.build import Walks, lay_out_walks
from calibration.site_build.geometry import poses_of
from calibration.visual.build import build_visual_map
from device.geometry import Array, Transform, about_z, apply, invert, rigid, yaw_of
from device.log.header import LogHeader
from device.log.writer import LogWriter
from device.site.model import Site
from device.surveying.messages import Named
from firmware_bridge.readings import SECOND_NS, TICK_NS, CameraFrame, Tick
from workbench.simulator.body import Body
from workbench.simulator.building import Building
from workbench.simulator.camera import Camera
from workbench.simulator.imu import Imus
from workbench.simulator.map_truth import MapTruth
from workbench.simulator.renderer import Renderer
from workbench.simulator.rig import DROPPED_FRAME_SHARE, SHUTTER_GAP_NS
from workbench.simulator.survey_walk_route import Spot, stances, ways_of
from workbench.simulator.textures import Picture

TICKS_TO_A_BATCH = 4
TICKS_TO_A_FRAME = 8  # a quarter of a device's depth images, which saves rendering and leaves odometry less to go by
STAMP_SIGMA_NS = 1_000_000

Truth = Mapping[int, Transform]  # the camera's pose in the building, by each frame's stamp


def mapped_site(log: Path, truth: Truth, work: Path, name: str) -> tuple[Site, MapTruth]:
    """From the log alone. The finished poses are moved as a whole into the building's frame, which alters no shape."""
    mapped = map_walks([log], work)
    for fault in mapped.faults:
        tqdm.write(f"The simulated survey: {fault.removeprefix(f'{log}: ')}", sys.stderr)
    (shots,) = mapped.walks
    true_poses = np.array([truth[shot.t_ns] for shot in shots])
    fit, _ = laid_on_truth(shots, true_poses)
    middle = poses_of(shots)[:, :3, 3].mean(axis=0)
    # The map's own sense of up is kept.
    move = rigid(turn := about_z(yaw_of(fit)), apply(fit, middle) - turn @ middle)
    layout = lay_out_walks(Walks([moved_shots(shots, move)], moved_marks(mapped.marks, move), mapped.frames_total))
    true_m = apply(invert(layout.source_from_site), true_poses[:, :3, 3])
    return layout.site(name, build_visual_map(layout.shots)), MapTruth(true_m, poses_of(layout.shots)[:, :3, 3])


def write_survey_walk(
    building: Building,
    photographs: list[Picture],
    log: Path,
    within: Callable[[Spot], bool] = lambda _: True,
    number: int = 0,
) -> Truth:
    """Walks of different numbers have different technicians and devices. The truth, for scoring, is not logged."""
    rng = np.random.default_rng([building.seed, 4, number])
    route, truth = list(stances(ways_of(building), TICK_NS / SECOND_NS, within)), {}
    body = Body(rng, "chest", route[0].spot, route[0].heading_rad)
    imus, camera = Imus(body, rng), Camera(Renderer(building, photographs), rng)
    with LogWriter(log, LogHeader(simulated=True)) as writer:
        for tick, stance in enumerate(tqdm(route, "Surveying", unit="tick", disable=None, leave=False), 1):
            now_ns = tick * TICK_NS
            body.follow(now_ns, stance.spot, stance.heading_rad)
            if stance.says:
                writer.write(Named(now_ns, stance.says))
            if tick % TICKS_TO_A_BATCH == 0:
                for reading in (*imus.readings(now_ns), Tick(now_ns)):
                    writer.write(reading)
            if tick % TICKS_TO_A_FRAME == 0 and rng.random() > DROPPED_FRAME_SHARE:
                taken_ns = now_ns - TICK_NS
                stamp_ns, pose = taken_ns + int(rng.normal(0, STAMP_SIGMA_NS)), body.world_from_camera(taken_ns)
                earlier, truth[stamp_ns] = body.world_from_camera(taken_ns - SHUTTER_GAP_NS), pose
                colour = camera.colour(pose, earlier, SHUTTER_GAP_NS / SECOND_NS)
                writer.write(CameraFrame(stamp_ns, colour, camera.depth(pose)))
    return truth


def laid_on_truth(shots: Sequence[Shot], true_poses: Sequence[Transform] | Array) -> tuple[Transform, float]:
    """`building_from_map`, which is the best rigid fit, and the RMS error in metres that it leaves."""
    ours, theirs = poses_of(shots)[:, :3, 3], np.array(true_poses)[:, :3, 3]
    move = fitted(ours, theirs)
    return move, float(np.sqrt(((apply(move, ours) - theirs) ** 2).sum(axis=1).mean()))

"""From a film to pieces with poses, by pycolmap, and an account of every stretch that failed."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pycolmap
from tqdm import tqdm

from calibration.site_build.piece import Piece, Pieces, colour_shot
from calibration.site_build.work import Work
from calibration.video.film import Film
from calibration.video.frames import clock_text
from calibration.video.graph import CAMERA, Graph
from calibration.video.loops import close_loops
from calibration.video.path import breaks, flipped, runs
from device.geometry import Array, rigid
from firmware_bridge.camera import Intrinsics
from firmware_bridge.readings import SECOND_NS

FEWEST_FRAMES = 10  # in a piece
AROUND_BREAK_NS = SECOND_NS
ADVICE = "film it again slowly, in good light, turning in a curve and not on the spot"


class _Model(msgspec.Struct):
    lens: Intrinsics
    numbers: list[int]  # of its frames in the film, in order
    poses: list[list[list[float]]]
    scene_depths: list[float]


class _Result(msgspec.Struct):
    taken: list[int]
    models: list[_Model]  # largest first; no frame is in two


def reconstruct(film: Film, work: Work) -> Pieces:
    folder = work.step("poses", (film.folder.name, film.lens), lambda folder: _reconstruct(film, folder))
    result = msgspec.json.decode((folder / "poses.json").read_bytes(), type=_Result)
    parts = sorted((part for model in result.models for part in _sound_parts(film, model)), key=lambda part: part[1])
    pieces = [_piece(film, model, numbers) for model, numbers in parts]
    return Pieces(pieces, len(result.taken), list(_failures(film, result, [numbers for _, numbers in parts])))


def _reconstruct(film: Film, folder: Path) -> None:
    pycolmap.logging.minloglevel = int(pycolmap.logging.Level.FATAL)
    with pycolmap.Database.open(path := folder / "matches.db") as database:
        graph = Graph(film, database)
        graph.take(film.first_choice())
        result = _map(film, graph, path)
        if denser := _around_breaks(film, result) - graph.taken:
            graph.take(denser)
            result = max(result, _map(film, graph, path), key=_share_in_one_piece)
    (folder / "poses.json").write_bytes(msgspec.json.encode(result))
    path.unlink()


def _share_in_one_piece(result: _Result) -> float:
    return max((len(model.numbers) for model in result.models), default=0) / len(result.taken)


def _around_breaks(film: Film, result: _Result) -> set[int]:
    parts = (numbers for model in result.models for _, numbers in _sound_parts(film, model))
    part_of = {number: part for part, numbers in enumerate(parts) for number in numbers}
    times, near = np.array([photo.t_ns for photo in film.photos]), set[int]()
    for first, second in pairwise(result.taken):
        if part_of.get(first, -1) != part_of.get(second, -2):
            near |= set(
                range(*np.searchsorted(times, (times[first] - AROUND_BREAK_NS, times[second] + AROUND_BREAK_NS)))
            )
    return near


def _map(film: Film, graph: Graph, database: Path) -> _Result:
    options = _options(film)
    options.image_names = [film.photos[number].file for number in sorted(graph.taken)]
    with (
        tqdm(desc="Reconstructing", total=len(graph.taken), unit="frame", disable=None, leave=False) as bar,
        tempfile.TemporaryDirectory() as output,
    ):
        advance: Any = bar.update
        found = pycolmap.incremental_mapping(database, film.folder, output, options, next_image_callback=advance)
    models, left = [], set(graph.taken)
    for model in sorted(found.values(), key=lambda model: -model.num_reg_images()):
        if numbers := sorted(left & {image_id - 1 for image_id in model.reg_image_ids()}):
            left -= set(numbers)
            images = [model.images[number + 1] for number in numbers]
            close_loops(model, graph, float(np.median([_scene_depth(model, image) for image in images])))
            poses = [image.cam_from_world().inverse() for image in images]
            matrices = [rigid(pose.rotation.matrix(), pose.translation).tolist() for pose in poses]
            depths = [_scene_depth(model, image) for image in images]
            models.append(_Model(film.lens or _lens(model.cameras[CAMERA]), numbers, matrices, depths))
    return _Result(sorted(graph.taken), models)


def _options(film: Film) -> pycolmap.IncrementalPipelineOptions:
    """COLMAP's own suit photographs taken round an object. A walk goes forwards, past few features."""
    return pycolmap.IncrementalPipelineOptions(
        num_threads=1,
        random_seed=0,
        extract_colors=False,
        init_num_trials=30,
        structure_less_registration_fallback=False,  # it crosses a gap without carrying the scale over
        ba_refine_focal_length=film.lens is None,
        ba_refine_extra_params=film.lens is None,
        ba_global_frames_ratio=1.4,
        ba_global_points_ratio=1.4,
        ba_global_max_refinements=2,
        ba_global_max_num_iterations=25,
        ba_global_function_tolerance=1e-5,
        ba_local_max_refinements=1,
        ba_local_max_num_iterations=10,
        ba_local_function_tolerance=1e-4,
        mapper={
            "init_max_forward_motion": 1.0,
            "init_min_tri_angle": 4.0,
            "abs_pose_min_num_inliers": 15,
            "abs_pose_max_error": 4.0,
            "filter_max_reproj_error": 2.5,
            "ba_local_min_tri_angle": 2.0,
        },
        triangulation={"ignore_two_view_tracks": False},
    )


def _scene_depth(model: pycolmap.Reconstruction, image: pycolmap.Image) -> float:
    points = [model.points3D[seen.point3D_id].xyz for seen in image.get_observation_points2D()]
    return float(np.median(np.linalg.norm(points - image.projection_center(), axis=1))) if points else 1.0


def _lens(camera: pycolmap.Camera) -> Intrinsics:
    focal, cx, cy, radial = camera.params.tolist()
    return Intrinsics(camera.width, camera.height, focal, focal, cx - 0.5, cy - 0.5, (radial, 0.0, 0.0, 0.0, 0.0))


def _sound_parts(film: Film, model: _Model) -> Iterator[tuple[_Model, list[int]]]:
    """The model's frames without those that are flipped, cut wherever the path breaks."""
    poses: Array = np.array(model.poses)
    kept = np.flatnonzero(~flipped(poses))
    if len(kept) >= FEWEST_FRAMES:
        numbers = np.array(model.numbers)[kept]
        times = np.array([film.photos[number].t_ns / SECOND_NS for number in numbers])
        cuts = np.flatnonzero(breaks(poses[kept], times, np.array(model.scene_depths)[kept])) + 1
        yield from ((model, part.tolist()) for part in np.split(numbers, cuts) if len(part) >= FEWEST_FRAMES)


def _piece(film: Film, model: _Model, numbers: list[int]) -> Piece:
    photos, pose_of = [film.photos[n] for n in numbers], dict(zip(model.numbers, np.array(model.poses), strict=True))
    shots = [
        colour_shot(photo.t_ns, model.lens, film.folder / photo.file, pose_of[number])
        for number, photo in zip(numbers, photos, strict=True)
    ]
    return Piece(_stretch(film, numbers[0], numbers[-1]), [photo.name for photo in photos], shots, imported=False)


def _stretch(film: Film, first: int, last: int) -> str:
    return f"{film.name} from {clock_text(film.photos[first].t_ns)} to {clock_text(film.photos[last].t_ns)}"


def _failures(film: Film, result: _Result, parts: list[list[int]]) -> Iterator[str]:
    part_of = {number: part for part, numbers in enumerate(parts) for number in numbers}
    model_of = {number: index for index, model in enumerate(result.models) for number in model.numbers}
    taken = result.taken
    for run in runs(np.array([number not in part_of for number in taken])):
        lost, before, after = taken[run], [0, *taken][run.start], [*taken, len(film.photos) - 1][run.stop]
        bridged = len(lost) <= 2 and part_of.get(before, part_of.get(after, -1)) == part_of.get(
            after, part_of.get(before)
        )
        if not bridged:
            cause = "flips or jumps" if all(number in model_of for number in lost) else "could not be reconstructed"
            yield f"{_stretch(film, before, after)} {cause}; {ADVICE}."
    for first, second in pairwise(taken):
        if first in part_of and second in part_of and part_of[first] != part_of[second]:
            cause = "jumps" if model_of[first] == model_of[second] else "does not hold together"
            yield f"{_stretch(film, first, second)} {cause}, so the walk is cut there; {ADVICE}."

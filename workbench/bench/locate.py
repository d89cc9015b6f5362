"""Camera fixes beside SIFT and PnP, and the regressor beside retrieval over the same features."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from scipy import sparse

from calibration import tum
from calibration.sequence import read_sequence
from calibration.visual.build import EXTRA_VIEWS, SAMPLE_FRAMES, build_visual_map
from calibration.visual.train import another_view, fit_head, learn_words
from device.geometry import about_z, rigid
from device.locate.backbone import Backbone
from device.locate.locator import Locator
from device.locate.messages import FixRequest, Guess
from device.locate.regressor import keyframe_scores, pool
from firmware_bridge.readings import SECOND_NS
from workbench.bench.measurement import Measurement
from workbench.bench.sift_baseline import SiftBaseline

T = TypeVar("T")

PREDICTION_ERROR = rigid(about_z(0.04), (0.1, 0.05, 0.0))
ELSEWHERE_Z_UP = rigid([[1, 0, 0], [0, 0, -1], [0, 1, 0]], (100.0, 0.0, 0.0))


def measure(data: Path) -> list[Measurement]:
    places = [_places_missed(data / "vision" / scene) for scene in ("hallway_loop", "fisheye_corridor")]
    return [*_fix_times(data / "vision"), *places]


def _fix_times(vision: Path) -> list[Measurement]:
    survey, shots = read_sequence(vision / "fr1_office/map"), read_sequence(vision / "fr1_office/query")[::4]
    posed = [(shot.frame(), shot.world_from_camera) for shot in shots if shot.world_from_camera is not None]
    searches = [FixRequest(frame, up_in_camera=pose[2, :3]) for frame, pose in posed]
    tracks = [
        FixRequest(frame, (Guess(PREDICTION_ERROR @ pose, 0.15, 0.05),), False, pose[2, :3]) for frame, pose in posed
    ]
    lounge = [
        replace(shot, world_from_camera=ELSEWHERE_Z_UP @ shot.world_from_camera)
        for shot in read_sequence(vision / "lounge/map")
        if shot.world_from_camera is not None
    ]
    small, large = build_visual_map(survey), build_visual_map([*survey, *lounge])
    locate, peer = Locator(small).locate, SiftBaseline(survey[::3])
    colours = [frame.colour for frame, _ in posed if frame.colour]
    peer_ms = _median_ms(lambda colour: peer.locate(colour.decode(cv2.IMREAD_GRAYSCALE), colour.intrinsics), colours)
    times = {
        "fix from nothing": _median_ms(locate, searches),
        "fix from nothing, without gravity": _median_ms(locate, [FixRequest(frame) for frame, _ in posed]),
        f"fix from nothing, {large.keyframe_count / small.keyframe_count:.0f} times the keyframes": _median_ms(
            Locator(large).locate, searches
        ),
        "fix while tracking": _median_ms(locate, tracks),
    }
    return [Measurement(job, "fr1_office, real", "median ms", ms, "SIFT and PnP", peer_ms) for job, ms in times.items()]


def _median_ms(work: Callable[[T], object], inputs: Sequence[T]) -> float:
    costs = []
    for item in inputs:
        start = time.process_time()
        work(item)
        costs.append(1000 * (time.process_time() - start))
    return statistics.median(costs)


def _places_missed(scene: Path) -> Measurement:
    """These scenes have no poses, so the head learns that neighbouring frames overlap."""
    backbone, random = Backbone(), np.random.default_rng(0)
    survey, queries = (
        {
            t_ns // SECOND_NS: np.asarray(cv2.imread(str(part / name)), np.uint8)
            for _, t_ns, name in tum.stamped_rows(part / "rgb.txt")
        }
        for part in (scene / "map", scene / "query")
    )
    uprights = [backbone.upright(image, 0.0) for image in survey.values()]
    views = [
        [image, *(another_view(image, image.shape[1], random)[0] for _ in range(EXTRA_VIEWS))] for image in uprights
    ]
    features = [[backbone.features(image) for image in images] for images in views]
    words = learn_words([own for own, *_ in features[:: -(-len(features) // SAMPLE_FRAMES)]])
    pooled = np.array([[pool(view, words) for view in frame] for frame in features])
    order = np.arange(len(survey), dtype=np.float32)
    overlaps = np.exp(-((order[:, None] - order) ** 2) / 2).repeat(1 + EXTRA_VIEWS, axis=0)
    head = fit_head(words, np.concatenate(pooled), sparse.csr_array(overlaps))
    numbers, misses = list(survey), []
    for _, t_ns, text in tum.stamped_rows(scene / "query/matches.txt"):
        seen = backbone.features(queries[t_ns // SECOND_NS])
        answers = (keyframe_scores(head, seen), pooled[:, 0] @ pool(seen, words))
        misses.append([str(numbers[scores.argmax()]) not in text.split() for scores in answers])
    ours, retrieval = 100 * np.mean(misses, axis=0)
    return Measurement("regressor's first place is wrong", f"{scene.name}, real", "%", ours, "retrieval", retrieval)

"""Each regressor alone, beside retrieval and the full pipeline, on the real sequences that have poses.

Where the `train` extra is installed, it also fine-tunes the whole network on each scene, which takes minutes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calibration.finetune.examples import located_examples
from calibration.sequence import read_sequence
from calibration.site_build.build import build_site
from device.geometry import Transform, invert, separation
from device.locate.atlas import Atlas
from device.locate.backbone import Backbone
from device.locate.locator import Locator
from device.locate.messages import FixRequest
from device.locate.regressor import hypotheses, keyframe_scores, pool
from device.locate.sight import roll_of
from device.locate.tuned import tuned_guesses
from device.locate.visual_map import VisualMap
from device.site.model import Site
from firmware_bridge.readings import CameraFrame
from workbench.bench.measurement import Measurement
from workbench.cli.train import EPOCHS

PLACE, NEAR = (1.0, 30.0), (0.25, 10.0)  # metres and degrees
SHARED_VIEW = 0.1

Posed = list[tuple[CameraFrame, Transform]]
Method = Callable[[CameraFrame, NDArray[np.float64]], Transform | None]  # from a frame and the way up in it
Scorer = Callable[[CameraFrame, NDArray[np.float64]], NDArray]


def measure(data: Path) -> Iterator[Measurement]:
    for scene in (data / "vision" / name for name in ("fr1_office", "lounge")):
        site = build_site([scene / "map"], scene.name)
        assert site.visual
        if find_spec("litert_torch"):
            from calibration.finetune.fit import fine_tune

            examples = located_examples(site.visual, [(shot.frame() for shot in read_sequence(scene / "map"))])
            site = replace(site, visual=replace(site.visual, tuned=fine_tune(examples, EPOCHS)[0]))
        yield from compare(site, scene)


def compare(site: Site, scene: Path) -> Iterator[Measurement]:
    assert site.visual
    queries, source = _posed(site, scene / "query"), f"{scene.name}, real"
    scorers = _scorers(site.visual, _posed(site, scene / "map"))
    yield _places_missed(site.visual, scorers, queries, source)
    for name, method in _methods(site.visual, scorers).items():
        answers = [(method(frame, pose[2, :3]), pose) for frame, pose in queries]
        errors = np.array([(np.inf, np.inf) if ours is None else separation(ours, true) for ours, true in answers])
        errors[:, 1] = np.degrees(errors[:, 1])
        for unit, median in zip(("m", "degrees"), np.median(errors, axis=0), strict=True):
            yield Measurement(f"{name}: median error", source, unit, median)
        for limits in (PLACE, NEAR):
            missed = 100 * (errors > limits).any(axis=1).mean()
            yield Measurement(f"{name}: misses", source, "% beyond {:g} m or {:g} degrees".format(*limits), missed)


def _scorers(visual: VisualMap, survey: Posed) -> dict[str, Scorer]:
    """Both score the same keyframes, from the same features."""
    backbone, words = Backbone(), visual.regressor.words
    centres = np.array([pose[:3, 3] for _, pose in survey])
    keyframes = [
        survey[np.linalg.norm(centres - pose[:3, 3], axis=1).argmin()] for pose in visual.keyframes.site_from_camera
    ]
    pooled = np.array([pool(_run(backbone, frame, pose[2, :3]), words) for frame, pose in keyframes])
    return {
        "site's regressor": lambda frame, up: keyframe_scores(visual.regressor, _run(backbone, frame, up)),
        "retrieval": lambda frame, up: pooled @ pool(_run(backbone, frame, up), words),
    }


def _places_missed(visual: VisualMap, scorers: dict[str, Scorer], queries: Posed, source: str) -> Measurement:
    """A keyframe is the right place for the search, however far away, if it shares the frame's view."""
    atlas, optics = Atlas(visual.keyframes, visual.points), visual.keyframes.optics[0]
    shared = [
        [atlas.overlaps(pose, optics)[score(frame, pose[2, :3]).argmax()] for score in scorers.values()]
        for frame, pose in queries
    ]
    ours, retrieval = 100 * (np.array(shared) < SHARED_VIEW).mean(axis=0)
    return Measurement("regressor's first keyframe shares no view", source, "%", ours, "retrieval", retrieval)


def _methods(visual: VisualMap, scorers: dict[str, Scorer]) -> dict[str, Method]:
    def proposed(score: Scorer) -> Method:
        return lambda frame, up: hypotheses(score(frame, up), visual.keyframes.site_from_camera)[0].site_from_camera

    methods = {name: proposed(score) for name, score in scorers.items()}
    methods["pipeline"] = _pipeline(replace(visual, tuned=None))
    if tuned := visual.tuned:
        network = Backbone(tuned.model)
        methods["fine-tuned network"] = lambda frame, up: (
            tuned_guesses(tuned, _run(network, frame, up), roll_of(up))[0].site_from_camera
        )
        methods["pipeline with it"] = _pipeline(visual)
    return methods


def _pipeline(visual: VisualMap) -> Method:
    locator = Locator(visual)

    def sure_pose(frame: CameraFrame, up: NDArray[np.float64]) -> Transform | None:
        fixes = locator.locate(FixRequest(frame, up_in_camera=up)).fixes
        return fixes[0].site_from_camera if len(fixes) == 1 else None

    return sure_pose


def _run(network: Backbone, frame: CameraFrame, up: NDArray[np.float64]) -> NDArray[np.float32]:
    assert frame.colour
    return network.features(frame.colour.decode(), roll_of(up))


def _posed(site: Site, sequence: Path) -> Posed:
    site_from_world = invert(site.source_from_site)
    shots = read_sequence(sequence)
    return [(s.frame(), site_from_world @ s.world_from_camera) for s in shots if s.world_from_camera is not None]

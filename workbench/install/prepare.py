"""Doing ahead whatever would slow the first start: the speech models, the phrases, and the compiled kernels."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from tqdm import tqdm

from calibration.sequence import SequenceCamera, Shot
from calibration.visual.build import build_visual_map
from device.daemon.config import State
from device.daemon.rehearsal import OPTICS, colour_at, depth_at, pose_at, rehearse_engine, rehearse_locator
from device.daemon.vocabulary import phrases
from device.dialogue.messages import Kept
from device.geometry import separation
from device.locate.locator import Locator
from device.output.voice import Voice, fetch_voice
from device.site.store import load_site
from device.voice.recogniser import Recogniser
from device.voice.whisper_files import fetch_whisper
from firmware_bridge.errors import InputError

LOCATED_M = 0.05


def prepare(state: State) -> None:
    """The kernels' answers are checked too, since this may be the first time that they run on such a processor."""
    fetch_voice(state.voice)
    Voice(state.voice, state.phrases).make_compact()
    render_phrases(state)
    fixes = rehearse_locator(made_up_locator()).fixes
    is_located = any(separation(fix.site_from_camera, pose_at(0))[0] < LOCATED_M for fix in fixes)
    if not (is_located and rehearse_engine(state.config().wearer)):
        raise InputError("the engine gives wrong answers on this computer; do not wear it, and report this")
    fetch_whisper()
    Recogniser([])  # it compiles as it is made


def render_phrases(state: State) -> None:
    voice = Voice(state.voice, state.phrases)
    missing = missing_phrases(state, voice)
    voice.render_ahead(tqdm(missing, "Rendering phrases", unit="phrase", disable=None, leave=False))


def missing_phrases(state: State, voice: Voice) -> list[str]:
    """Of every site. One that is damaged must not stop an upgrade: the doctor names it."""
    kept = Kept((config := state.config()).wearer)
    texts = phrases(None, kept)
    for folder in state.site_folders(config):
        with suppress(InputError):
            texts += phrases(load_site(folder), kept)
    return [text for text in dict.fromkeys(texts) if voice.stored(text) is None]


def made_up_locator() -> Locator:
    """For the rehearsal's own room. Only a fix that succeeds runs every kernel."""
    shots = []
    with TemporaryDirectory() as folder:
        for index, yaw_rad in enumerate(np.linspace(-0.3, 0.3, 4)):
            pose, colour, depth = pose_at(0.1, yaw_rad), Path(folder, f"{index}.jpg"), Path(folder, f"{index}.png")
            colour.write_bytes(colour_at(pose).encoded)
            cv2.imwrite(str(depth), (surfaces := depth_at(pose)).millimetres)
            shots.append(Shot(index, SequenceCamera(OPTICS, surfaces.intrinsics, 1000), colour, depth, pose))
        return Locator(build_visual_map(shots))

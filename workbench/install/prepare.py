"""Doing ahead whatever would slow the first start: the speech models, the phrases, and the compiled kernels."""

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
from device.locate.locator import Locator
from device.output.voice import Voice, fetch_voice
from device.site.store import load_site
from device.voice.moonshine import fetch_moonshine
from device.voice.recogniser import Recogniser


def prepare(state: State) -> None:
    config = state.config()
    voice = Voice(fetch_voice(state.voice), state.phrases)
    missing = [text for text in site_phrases(state) if voice.stored(text) is None]
    voice.render_ahead(tqdm(missing, "Rendering phrases", unit="phrase", disable=None, leave=False))
    rehearse_engine(config.wearer)
    rehearse_locator(made_up_locator())
    fetch_moonshine()
    Recogniser([])  # it compiles as it is made


def site_phrases(state: State) -> list[str]:
    site = state.site_folder(config := state.config())
    return phrases(load_site(site) if site else None, Kept(config.wearer))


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

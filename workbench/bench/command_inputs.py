"""Inputs for the commands' benchmark, cut from the real recordings to a size."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import soundfile

from calibration.sequence import read_sequence
from device.output.voice import Voice
from workbench.bench.foot import load

FOOT_RATE_HZ, VIDEO_RATE_HZ = 100, 2
SURVEY_FRAMES, WALK_FRAMES, PLACES = 13, 14, 5


@dataclass(frozen=True, slots=True)
class Inputs:
    folder: Path
    times: int
    foot: Path
    foot_s: float
    survey: Path
    survey_frames: int
    walk: Path
    walk_frames: int
    video: Path
    places: Path
    speech: Path


def write_inputs(data: Path, folder: Path, times: int) -> Inputs:
    samples, office = load(data / "imu/xsens/walk1.imu.csv.gz"), data / "vision/fr1_office"
    folder.mkdir()
    rows = np.tile(np.hstack([samples.accel_m_s2, samples.gyro_rad_s]), (times, 1))
    np.savetxt(foot := folder / "foot.csv", rows, "%.4f", ",", header="ax,ay,az,gx,gy,gz", comments="")
    survey = _first_frames(office / "map", folder / "survey", survey_frames := SURVEY_FRAMES * times)
    walk = _first_frames(office / "query", folder / "walk", walk_frames := WALK_FRAMES * times)
    _film(survey, video := folder / "office.mp4")
    (places := folder / "places.csv").write_text(
        "name,x,y\n" + "".join(f"desk {number},0,0\n" for number in range(PLACES * times))
    )
    voice = Voice()
    soundfile.write(speech := folder / "speech.wav", voice.speak("Take me to the kitchen."), voice.rate_hz)
    foot_s = len(rows) / FOOT_RATE_HZ
    return Inputs(folder, times, foot, foot_s, survey, survey_frames, walk, walk_frames, video, places, speech)


def _first_frames(sequence: Path, folder: Path, count: int) -> Path:
    folder.mkdir()
    for name in ("rgb", "depth", "camera.txt", "groundtruth.txt"):
        (folder / name).symlink_to(sequence.resolve() / name)
    for name in ("rgb.txt", "depth.txt"):
        lines = [line for line in (sequence / name).read_text().splitlines() if not line.startswith("#")]
        (folder / name).write_text("\n".join(lines[:count]))
    return folder


def _film(sequence: Path, path: Path) -> None:
    pictures = [colour.decode() for shot in read_sequence(sequence) if (colour := shot.colour())]
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), VIDEO_RATE_HZ, pictures[0].shape[1::-1])
    for picture in pictures:
        video.write(picture)
    video.release()

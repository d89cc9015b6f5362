"""A walk's frames, kept as small JPEGs, and the choice of those to reconstruct from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import msgspec
from tqdm import tqdm

from calibration.sequence import listing, read_camera
from calibration.site_build.work import Work, fingerprint
from calibration.video.features import read_image
from calibration.video.frames import Pixels, clock_text, sharp_frames, sharpness, small_size
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

KEPT_PER_S = 12
TAKEN_PER_S = 4  # to begin with; the others are taken where these do not hold together
INDEX = "photos.json"


class Photo(msgspec.Struct, frozen=True):
    name: str
    t_ns: int
    file: str
    sharpness: float


@dataclass(frozen=True, slots=True)
class Film:
    name: str
    folder: Path
    photos: list[Photo]  # in time order
    lens: Intrinsics | None = None

    def first_choice(self) -> set[int]:
        slots = groupby(range(len(self.photos)), lambda n: self.photos[n].t_ns * TAKEN_PER_S // SECOND_NS)
        return {max(slot, key=lambda n: self.photos[n].sharpness) for _, slot in slots}


def film_of_video(video: Path, work: Work) -> Film:
    frames = ((f"{video.name}@{t / SECOND_NS:.3f}", t, pixels) for t, pixels in sharp_frames(video, KEPT_PER_S))
    return _film(
        video, work.step("frames", (video.name, fingerprint([video])), lambda folder: _keep(video, frames, folder))
    )


def film_of_sequence(source: Path, work: Work) -> Film:
    """Its times count from its first frame."""
    images = sorted(listing(source / "rgb.txt"))
    lens = read_camera(source / "camera.txt").colour if (source / "camera.txt").exists() else None

    def frames() -> Iterator[tuple[str, int, Pixels]]:
        for t_ns, image in tqdm(images, f"Reading {source.name}", unit="frame", disable=None, leave=False):
            yield frame_name(source, image), t_ns - images[0][0], read_small(image, lens)

    inputs = fingerprint([source / "rgb.txt", *(image for _, image in images)]), lens, name_of(source)
    return _film(source, work.step("frames", inputs, lambda folder: _keep(source, frames(), folder)), lens)


def name_of(source: Path) -> str:
    return source.name if source.name not in ("", "..") else source.resolve().name


def frame_name(source: Path, image: Path) -> str:
    return f"{name_of(source)}/{image.name}"


def read_small(image: Path, lens: Intrinsics | None) -> Pixels:
    pixels = read_image(image)
    height, width = pixels.shape[:2]
    if lens and (width, height) != (lens.width, lens.height):
        raise InputError(f"{image} is {width} x {height}, not the {lens.width} x {lens.height} stated; correct that")
    return cv2.resize(pixels, small_size(width, height, image), interpolation=cv2.INTER_AREA).astype("uint8")


def small_lens(lens: Intrinsics, source: Path) -> Intrinsics:
    """The optics of what `read_small` gives."""
    width, height = small_size(lens.width, lens.height, source)
    across, down = width / lens.width, height / lens.height
    centre = (lens.cx + 0.5) * across - 0.5, (lens.cy + 0.5) * down - 0.5
    return Intrinsics(width, height, lens.fx * across, lens.fy * down, *centre, lens.distortion)


def write_jpeg(path: Path, pixels: Pixels) -> None:
    path.write_bytes(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 94])[1].tobytes())


def _keep(source: Path, frames: Iterable[tuple[str, int, Pixels]], folder: Path) -> None:
    photos, shapes = [], set()
    for number, (name, t_ns, pixels) in enumerate(frames):
        shapes.add(pixels.shape)
        if len(shapes) > 1:
            raise InputError(f"{source} changes its size at {clock_text(t_ns)}; cut it there into two sources")
        photos.append(Photo(name, t_ns, f"{number:06d}.jpg", sharpness(pixels)))
        write_jpeg(folder / photos[-1].file, pixels)
    if not photos:
        raise InputError(f"{source} holds no frames; copy it again")
    (folder / INDEX).write_bytes(msgspec.json.encode(photos))


def _film(source: Path, folder: Path, lens: Intrinsics | None = None) -> Film:
    photos = msgspec.json.decode((folder / INDEX).read_bytes(), type=list[Photo])
    return Film(name_of(source), folder, photos, lens and small_lens(lens, source))

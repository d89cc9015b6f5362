"""From room-labelled videos to a site that names rooms and cannot guide."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from calibration.rooms.labels import Labels, labels_of, list_beside
from calibration.rooms.learn import Pixels, learn_rooms
from calibration.video.frames import SUFFIXES, clock_text, sharp_frames
from device.site.model import Site, Voxels
from firmware_bridge.errors import InputError

FRAMES_PER_S = 2.0


def build_room_site(sources: Sequence[Path], name: str) -> Site:
    """A source is a video or a folder of them. Every label is read before any video is."""
    videos = [(video, labels_of(video)) for source in sources for video in _videos(source)]
    head = learn_rooms(frame for video, labels in videos for frame in _labelled(video, labels))
    frames, nothing = len(head.regressor.scales), Voxels(1.0, np.empty((0, 3), np.int32))
    return Site(name, (), (), nothing, None, np.eye(4), frames, frames, scaled=False, room_head=head)


def _videos(source: Path) -> list[Path]:
    if not source.exists():
        raise InputError(f"{source} does not exist; check the path")
    inside = [path for path in source.iterdir() if not path.name.startswith(".")] if source.is_dir() else [source]
    if not (videos := sorted(path for path in inside if path.suffix.lower() in SUFFIXES)):
        raise InputError(f"{source} is not a video or a folder of videos; give {', '.join(SUFFIXES)} files")
    return videos


def _labelled(video: Path, labels: Labels) -> Iterator[tuple[str, Pixels]]:
    t_ns, unseen = 0, dict.fromkeys(filter(None, labels.names))
    for t_ns, pixels in sharp_frames(video, FRAMES_PER_S):
        unseen.pop(name := labels.at(t_ns), None)
        yield name, pixels
    if unseen:
        raise InputError(
            f"{video} ends at {clock_text(t_ns)} and has no frame of {next(iter(unseen))!r}; "
            f"check the times in {list_beside(video).name}"
        )

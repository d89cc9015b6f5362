"""NaVIP's pose lists, and its geo_coord.txt, in which pins can also be typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from calibration import tum
from calibration.imports.pins import Pin
from calibration.imports.posed_photos import walk_order, without_strays
from calibration.sequence import Shot, read_camera
from calibration.site_build.piece import Piece, Pieces, colour_shot
from calibration.site_build.work import Work, fingerprint
from calibration.video.depth import epipolar_misses, sample_matches
from calibration.video.features import read_grey
from calibration.video.film import read_small, small_lens, write_jpeg
from device.geometry import Transform, rigid
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

LIST_NAMES = ("camera2world_6DoF.txt", "image_train_all.txt", "image_test_all.txt")
PINS_NAME = "geo_coord.txt"
POSE_COLUMNS = "qw qx qy qz tx ty tz"
FOCAL_LENGTHS = np.geomspace(0.35, 2.0, 120)  # of the longer side
PIN = re.compile(r"(?P<frame>.+?)" + r"[\s,;]+(-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)" * 2 + r"[\s,;]+0(?:\.0*)?[,;]*")
LONGEST_LINE = 1000


def list_in(source: Path) -> Path | None:
    return next((source / name for name in LIST_NAMES if (source / name).is_file()), None)


def read_navip(path: Path, work: Work) -> Pieces:
    rows = sorted(read_pose_list(path).items(), key=lambda row: walk_order(row[0]))
    stated = read_camera(camera).colour if (camera := path.with_name("camera.txt")).exists() else None
    shots, problems = [], []
    for video, group in groupby(rows, lambda row: Path(row[0]).parent):
        names, poses = zip(*group, strict=True)
        files = [_file(path, name) for name in names]
        kept = work.step("photos", (fingerprint(files), stated), partial(_shrink, files, stated))
        height, width = read_grey(kept / "0.jpg").shape
        lens = (
            small_lens(stated, path) if stated else Intrinsics(width, height, 1, 1, width / 2 - 0.5, height / 2 - 0.5)
        )
        walk = [colour_shot(n * SECOND_NS, lens, kept / f"{n}.jpg", pose) for n, pose in enumerate(poses)]
        if not stated:
            walk, sure = _with_focal_length(walk)
            if not sure:
                problems.append(f"{video} turns too little to show its focal length; state it in {camera}.")
        shots += walk
    found = without_strays([Piece(str(path), [name for name, _ in rows], shots, in_plan_pixels=True)])
    return replace(found, problems=found.problems + problems)


def read_pose_list(path: Path) -> dict[str, Transform]:
    """`world_from_camera` by image. The header says which column is which; a title may come before it."""
    header: list[str] = []
    poses: dict[str, Transform] = {}
    for where, text in tum.rows(path):
        cells = [cell.strip().strip('"').strip() for cell in re.split("[,;\t]", text)]
        if {"img_path", *POSE_COLUMNS.split()} <= {cell.lower() for cell in cells}:
            header = [cell.lower() for cell in cells]
        elif header and any(cells):
            if len(cells) != len(header):
                raise InputError(f"{where} has {len(cells)} cells and the header {len(header)}; use decimal points")
            row = dict(zip(header, cells, strict=True))
            values = tum.numbers(where, " ".join(row[column] for column in POSE_COLUMNS.split()), POSE_COLUMNS)
            if abs(np.linalg.norm(values[:4]) - 1) > 0.05:
                raise InputError(f"{where}: QW, QX, QY and QZ are not a unit quaternion; check the header's order")
            pose = rigid(Rotation.from_quat(values[:4], scalar_first=True).as_matrix(), values[4:])
            if not np.array_equal(poses.setdefault(row["img_path"].replace("\\", "/"), pose), pose):
                raise InputError(f"{where}: {row['img_path']!r} has another pose above; remove one")
    if not poses:
        raise InputError(f"{path} is not a pose list; it needs rows under IMG_PATH, QW, QX, QY, QZ, TX, TY, TZ")
    return poses


def read_pins(path: Path, plan: str) -> Iterator[Pin]:
    """The row comes first. The last number is required, or a name that ends in one would be ambiguous."""
    for where, text in tum.rows(path):
        if (
            not (found := len(text) < LONGEST_LINE and PIN.fullmatch(text))
            or max(map(abs, map(float, found.groups()[1:]))) > 1e6
        ):
            raise InputError(f"{where}: expected `frame row column 0`, in the plan's pixels, but found '{text[:80]}'")
        yield Pin(found["frame"].strip('"').replace("\\", "/"), plan, float(found[3]), float(found[2]))


def _file(pose_list: Path, name: str) -> Path:
    """Paths begin at the floor's folder, even in a project's own list."""
    folder = pose_list.resolve().parent
    for file in (folder / name, folder.joinpath(*Path(name).parts[1:])):
        if file.is_file():
            return file
    raise InputError(f"{pose_list} names the image {name!r}; put it under {folder}, or remove the line")


def _shrink(files: list[Path], lens: Intrinsics | None, folder: Path) -> None:
    shapes = set()
    for number, file in enumerate(tqdm(files, "Reading images", unit="frame", disable=None, leave=False)):
        write_jpeg(folder / f"{number}.jpg", pixels := read_small(file, lens))
        shapes.add(pixels.shape)
        if len(shapes) > 1:
            raise InputError(f"{file} differs in size from the others in its folder; give each video its own folder")


def _with_focal_length(walk: list[Shot]) -> tuple[list[Shot], bool]:
    """The lists hold no optics. The right focal length is the one at which matches fit the poses."""
    pairs, lens = list(sample_matches(walk)), walk[0].camera.colour

    def focused(shot: Shot, focal: float) -> Shot:
        own = replace(lens, fx=focal, fy=focal)
        return replace(shot, camera=replace(shot.camera, colour=own, depth=own))

    def cost(focal: float) -> float:
        misses = (
            epipolar_misses(focused(one, focal), focused(other, focal), *pixels)[1] for one, other, *pixels in pairs
        )
        return sum(float(np.log1p(np.fmin(focal * miss, 20)).mean()) for miss in misses)

    focals = FOCAL_LENGTHS * max(lens.width, lens.height)
    costs = np.array([cost(focal) for focal in focals.tolist()])
    plausible = focals[costs <= 1.1 * costs.min()]
    return [focused(shot, float(focals[costs.argmin()])) for shot in walk], bool(plausible[-1] < 1.3 * plausible[0])

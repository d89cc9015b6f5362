"""The text files of the TUM RGB-D layout: stamped listings and trajectories."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from device.geometry import Array, Transform, rigid
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS

LATEST_S = 9e9  # 64 bits of nanoseconds


def rows(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank or a comment, after where it is, for messages."""
    for number, line in enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        if (text := line.strip()) and not text.startswith("#"):
            yield f"{path}, line {number}", text


def stamped_rows(path: Path) -> Iterator[tuple[str, int, str]]:
    """Where each row is, its time in nanoseconds, and the rest of it."""
    for where, text in rows(path):
        stamp = text.replace(",", " ").split(maxsplit=1)[0] if text.strip(", \t") else text
        try:
            # Decimal, because a float cannot hold a Unix time to the microsecond and give it back unchanged.
            t_ns = int(Decimal(stamp) * SECOND_NS) if abs(float(stamp)) < LATEST_S else None
        except (ArithmeticError, ValueError):
            t_ns = None
        if t_ns is None:
            raise InputError(f"{where}: {stamp[:40]!r} is not a time in seconds; convert it, or start a comment with #")
        yield where, t_ns, text.removeprefix(stamp).strip(", \t")


def numbers(where: str, text: str, names: str) -> Array:
    """The finite numbers of a row, one for each word of `names`."""
    try:
        values = np.array(text.replace(",", " ").split(), float)
    except ValueError:
        values = np.empty(0)
    if len(values) != len(names.split()) or not np.isfinite(values).all():
        raise InputError(f"{where}: expected the numbers {names}, with decimal points, but found '{text[:80]}'")
    return values


def read_trajectory(path: Path) -> dict[int, Transform]:
    poses = {}
    for where, t_ns, text in stamped_rows(path):
        values = numbers(where, text, "tx ty tz qx qy qz qw")
        if abs(np.linalg.norm(values[3:]) - 1) > 0.05:
            raise InputError(f"{where}: the last four numbers are not a unit quaternion; use t tx ty tz qx qy qz qw")
        poses[t_ns] = rigid(Rotation.from_quat(values[3:]).as_matrix(), values[:3])
    return poses


def seconds_text(t_ns: int) -> str:
    """A stamp exactly, with at least six decimals."""
    return f"{Decimal(t_ns) / SECOND_NS:.{9 if t_ns % 1000 else 6}f}"


def write_trajectory(path: Path, poses: Iterable[tuple[int, Transform]]) -> None:
    with path.open("w") as lines:
        for t_ns, pose in poses:
            values = (*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat())
            print(seconds_text(t_ns), *(f"{value:.6f}" for value in values), file=lines)

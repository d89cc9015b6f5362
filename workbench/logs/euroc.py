"""A recording in the EuRoC layout: one grey camera, its IMU, and perhaps the truth. It has no depth."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.tum import rows
from device.geometry import Array, Transform, invert, rigid
from device.log.topics import Item, LoggedPose
from firmware_bridge.camera import ColourImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import BodyImu, CameraFrame
from workbench.logs.assemble import in_batches


class _Matrix(msgspec.Struct):
    data: tuple[float, ...]


class _Sensor(msgspec.Struct):
    body_from_sensor: _Matrix = msgspec.field(name="T_BS")
    resolution: tuple[int, int] = (0, 0)
    intrinsics: tuple[float, float, float, float] = (0, 0, 0, 0)
    distortion_model: str = "radial-tangential"
    distortion_coefficients: tuple[float, float, float, float] = (0, 0, 0, 0)

    @property
    def pose(self) -> Transform:
        return np.reshape(self.body_from_sensor.data, (4, 4))


def euroc_sources(folder: Path, site_from_source: Transform) -> tuple[int, list[Iterator[Item]]]:
    """The first frame's stamp, and the items on a clock that is zero then."""
    root = folder / "mav0" if (folder / "mav0").is_dir() else folder
    if not (root / "cam0/data.csv").is_file():
        raise InputError(f"{folder} is not in the EuRoC layout, as it has no cam0/data.csv; give the folder of mav0")
    camera, frames = _sensor(root / "cam0"), sorted(_rows(root / "cam0", 1))
    if camera.distortion_model not in ("radial-tangential", "radtan") or not camera.intrinsics[0] or not frames:
        raise InputError(f"{root / 'cam0'} needs frames, and pinhole intrinsics with radial-tangential distortion")
    start_ns = frames[0][0]
    lens = Intrinsics(*camera.resolution, *camera.intrinsics, (*camera.distortion_coefficients, 0.0))
    pictures = ((t_ns, (root / "cam0/data" / name).read_bytes()) for t_ns, (name,) in frames)
    sources: list[Iterator[Item]] = [(CameraFrame(t - start_ns, ColourImage(lens, data), None) for t, data in pictures)]
    if (root / "imu0").is_dir():
        times_ns, values = _numbers(root / "imu0", 6)
        turn = (invert(camera.pose) @ _sensor(root / "imu0").pose)[:3, :3].T
        sources.append(in_batches(BodyImu(times_ns - start_ns, values[:, 3:] @ turn, values[:, :3] @ turn)))
    if (truth := root / "state_groundtruth_estimate0").is_dir():
        times_ns, values = (part[::10] for part in _numbers(truth, 7))
        bodies = map(rigid, Rotation.from_quat(values[:, 3:], scalar_first=True).as_matrix(), values[:, :3])
        poses = zip((times_ns - start_ns).tolist(), bodies, strict=True)
        sources.append(LoggedPose("truth", t_ns, site_from_source @ body @ camera.pose) for t_ns, body in poses)
    return start_ns, sources


def _sensor(folder: Path) -> _Sensor:
    path = folder / "sensor.yaml"
    try:
        # OpenCV heads its files with a line that is not YAML.
        sensor = msgspec.yaml.decode(path.read_text("utf-8-sig").removeprefix("%YAML:1.0"), type=_Sensor, strict=False)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}; correct the file") from None
    if len(sensor.body_from_sensor.data) != 16:
        raise InputError(f"{path}: T_BS needs 16 numbers")
    return sensor


def _rows(folder: Path, count: int) -> Iterator[tuple[int, list[str]]]:
    for where, text in rows(folder / "data.csv"):
        stamp, *cells = (cell.strip() for cell in text.split(","))
        if not (stamp.isdecimal() and len(stamp) < 20) or len(cells) < count:
            raise InputError(f"{where}: expected a stamp in nanoseconds and {count} more, parted by commas")
        yield int(stamp), cells[:count]


def _numbers(folder: Path, count: int) -> tuple[np.ndarray, Array]:
    found = sorted(_rows(folder, count))
    try:
        return np.array([t for t, _ in found], np.int64), np.array([cells for _, cells in found], float).reshape(
            -1, count
        )
    except (ValueError, OverflowError) as error:
        raise InputError(f"{folder / 'data.csv'}: {error}; correct the file") from None

"""Everything that a version reads from a folder of stored files, as plain data."""

import dataclasses
import hashlib

import msgspec
import numpy as np

from device.calibration import load_calibration
from device.log.reader import read_log
from device.site.store import load_site
from firmware_bridge.hardware import Hardware


def read_whole_log(folder):
    log = read_log(folder / "walk.mcap")
    return {"items": list(log), "header": log.header, "complete": log.complete}


READERS = {
    "site": lambda folder: load_site(folder / "site"),
    "log": read_whole_log,
    "calibration": lambda folder: load_calibration(folder, Hardware()),
}


def plain(value):
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {plain(value.tobytes())}"
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()[:12]
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return plain({"type": type(value).__name__, **fields})
    if isinstance(value, msgspec.Struct):
        return plain(msgspec.structs.asdict(value))
    if isinstance(value, dict):
        return {key: plain(one) for key, one in value.items()}
    return [plain(one) for one in value] if isinstance(value, list | tuple) else value

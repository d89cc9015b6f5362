"""A survey's objects. The file is optional: a site without it has none."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from device.objects.kinds import Object

FILE_NAME = "objects.json"

OnFloors = dict[str, tuple[Object, ...]]  # by the name of the floor's grid, which outlasts a change of its own name


def save_objects(objects: Mapping[str, tuple[Object, ...]], folder: Path) -> None:
    if any(objects.values()):
        (folder / FILE_NAME).write_bytes(msgspec.json.encode(objects))


def load_objects(folder: Path) -> OnFloors:
    return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=OnFloors)

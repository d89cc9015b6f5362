"""A building as triangles and a map of its light."""

import numpy as np
from numpy.typing import NDArray

from device.geometry import about_z
from workbench.simulator.building import Building
from workbench.simulator.shapes import Box, Material

VERTICES_PER_BOX = 36
REPEAT_M = 1.2
LIGHT_CELL_M = 0.25

# Each face's outward normal, and the directions of right and up for someone who looks at it.
_NORMALS = np.repeat([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], 6, axis=0)
_RIGHTS = np.repeat([[0, 1, 0], [0, -1, 0], [-1, 0, 0], [1, 0, 0], [1, 0, 0], [1, 0, 0]], 6, axis=0)
_UPS = np.cross(_NORMALS, _RIGHTS)
_SQUARE = np.tile([[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]], (6, 1))
_CORNERS = _NORMALS + _SQUARE[:, :1] * _RIGHTS + _SQUARE[:, 1:] * _UPS


def box_mesh(boxes: list[Box], layers: dict[Material, int]) -> NDArray[np.float32]:
    """A row a vertex: position, normal, texture coordinates and layer, and whether it is glossy."""
    mesh = np.empty((len(boxes), VERTICES_PER_BOX, 10), np.float32)
    for box, rows in zip(boxes, mesh, strict=True):
        centre = np.array([box.x, box.y, (box.bottom_m + box.top_m) / 2])
        local, turn = _CORNERS * [box.length_m, box.width_m, box.top_m - box.bottom_m] / 2, about_z(box.yaw_rad).T
        rows[:, :3], rows[:, 3:6] = local @ turn + centre, _NORMALS @ turn
        if box.material.is_picture:
            rows[:, 6:8] = (_SQUARE * [1, -1] + 1) / 2
        else:
            rows[:, 6], rows[:, 7] = (((local + centre) * axis).sum(axis=1) / REPEAT_M for axis in (_RIGHTS, _UPS))
        rows[:, 8], rows[:, 9] = layers[box.material], box.material.glossy and _NORMALS[:, 2] > 0
    return mesh.reshape(-1, 10)


def light_map(building: Building) -> NDArray[np.uint8]:
    """Brightness over the plan, a row for each y."""
    outline = building.layout.outline
    y, x = np.mgrid[0 : outline.y1 : LIGHT_CELL_M, 0 : outline.x1 : LIGHT_CELL_M]
    light = 0.12 + sum(
        0.42 * lamp.power / (1 + ((x - lamp.x) ** 2 + (y - lamp.y) ** 2) / 5) ** 2 for lamp in building.lamps
    )
    return (255 * np.clip(light, 0, 1)).astype(np.uint8)

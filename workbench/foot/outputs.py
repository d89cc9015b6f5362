"""The files that a track is written to. None appears, or replaces an old one, unless the whole track was good."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from device.geometry import Array
from firmware_bridge.readings import SECOND_NS
from workbench.foot.path import Stretch


@dataclass(frozen=True, slots=True)
class Layout:
    header: str
    line: str
    rows: Callable[[Stretch], Array]


@contextmanager
def writing(path: Path, layout: Layout) -> Iterator[Callable[[Stretch], None]]:
    with tempfile.TemporaryFile("w+") as draft:

        def write(stretch: Stretch) -> None:
            rows = layout.rows(stretch)
            draft.write(f"{layout.line}\n" * len(rows) % tuple(rows.ravel().tolist()))

        print(layout.header, file=draft)
        yield write
        draft.seek(0)
        with path.open("w") as final:
            shutil.copyfileobj(draft, final)


def _track_rows(stretch: Stretch) -> Array:
    return np.column_stack([stretch.times_ns / SECOND_NS, stretch.positions])


def _tum_rows(stretch: Stretch) -> Array:
    from scipy.spatial.transform import Rotation  # slow to import, and seldom needed

    return np.column_stack([_track_rows(stretch), Rotation.from_matrix(stretch.attitudes).as_quat()])


def _stride_rows(stretch: Stretch) -> Array:
    return np.array(
        [
            [
                *(stride.start_ns / SECOND_NS, stride.end_ns / SECOND_NS, *stride.position),
                *(stride.length_m, stride.heading_rad, stride.rise_m, stride.turn_rad),
                *np.sqrt(np.diag(stride.covariance)),
            ]
            for stride in stretch.strides
        ]
    )


TRACK = Layout("t,x,y,z", "%.6f" + ",%.4f" * 3, _track_rows)
TUM = Layout("# timestamp tx ty tz qx qy qz qw", "%.6f" + " %.4f" * 3 + " %.6f" * 4, _tum_rows)
STRIDES = Layout(
    "start_s,end_s,x,y,z,length_m,heading_rad,rise_m,turn_rad,sigma_x_m,sigma_y_m,sigma_z_m,sigma_turn_rad",
    "%.6f,%.6f" + ",%.4f" * 11,
    _stride_rows,
)

"""Which frames of a film are taken, and their matches, in a COLMAP database that outlives an interruption."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pycolmap
from numpy.typing import NDArray
from tqdm import tqdm

from calibration.video.features import Features, find_features, match, read_grey
from calibration.video.film import Film

AHEAD = (1, 2, 3, 4, 6, 9)  # each frame is matched with these later ones
FIRM_MATCHES = 150  # with fewer between two frames, those between them are taken too
PHONE_FOCAL_LENGTH = 0.8  # of the longer side: a phone's main camera, to begin with
CAMERA = 1


class Graph:
    """Frames go by their numbers in the film. COLMAP's ids are one higher."""

    def __init__(self, film: Film, database: pycolmap.Database) -> None:
        self._film, self._database = film, database
        self._features = lru_cache(maxsize=64)(self._read_features)
        if not database.exists_camera(CAMERA):
            with pycolmap.DatabaseTransaction(database):
                database.write_camera(_camera(film), use_camera_id=True)
        self.taken: set[int] = set()

    def take(self, numbers: Iterable[int]) -> None:
        """Also takes the frames between any two that share too little."""
        self.taken |= set(numbers)
        for first, second in tqdm(list(pairwise(sorted(self.taken))), "Finding features", disable=None, leave=False):
            if self.link(first, second) < FIRM_MATCHES:
                self.taken |= set(range(first, second))
        order = sorted(self.taken)
        for place, first in enumerate(tqdm(order, "Matching frames", unit="frame", disable=None, leave=False)):
            for ahead in AHEAD:
                if place + ahead < len(order):
                    self.link(first, order[place + ahead])

    def link(self, first: int, second: int) -> int:
        """How many matches two frames have; the first is the earlier."""
        database, ids = self._database, (first + 1, second + 1)
        if not database.exists_two_view_geometry(*ids):
            geometry = pycolmap.TwoViewGeometry()
            geometry.config = pycolmap.TwoViewGeometryConfiguration.UNCALIBRATED
            geometry.inlier_matches = self.matches(first, second)
            database.write_two_view_geometry(*ids, geometry)
        return len(database.read_two_view_geometry(*ids).inlier_matches)

    def matches(self, first: int, second: int) -> NDArray[np.uint32]:
        """Without storing them, so that they join nothing."""
        return match(self._features(first), self._features(second))

    def _read_features(self, number: int) -> Features:
        database, image_id, file = self._database, number + 1, self._film.photos[number].file
        if not database.exists_image(image_id):
            found = find_features(self._film.folder / file)
            with pycolmap.DatabaseTransaction(database):
                database.write_image(pycolmap.Image(name=file, camera_id=CAMERA, image_id=image_id), use_image_id=True)
                database.write_keypoints(image_id, found.pixels + 0.5)  # COLMAP counts from a pixel's corner
                kind = pycolmap.FeatureExtractorType.SIFT
                database.write_descriptors(image_id, pycolmap.FeatureDescriptors(kind, found.descriptors))
        pixels = np.asarray(database.read_keypoints(image_id), float)[:, :2] - 0.5
        return Features(pixels, np.array(database.read_descriptors(image_id).data))


def _camera(film: Film) -> pycolmap.Camera:
    if lens := film.lens:
        parameters = [lens.fx, lens.fy, lens.cx + 0.5, lens.cy + 0.5, *lens.distortion, 0, 0, 0]
        size = {"width": lens.width, "height": lens.height}
        return pycolmap.Camera(model="FULL_OPENCV", params=parameters, camera_id=CAMERA, **size)
    height, width = read_grey(film.folder / film.photos[0].file).shape
    focal = PHONE_FOCAL_LENGTH * max(width, height)
    return pycolmap.Camera.create_from_model_name(CAMERA, "SIMPLE_RADIAL", focal, width, height)

"""A COLMAP model, as text or binary, and its images, made small and free of distortion."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from calibration.imports.posed_photos import walk_order, without_strays
from calibration.site_build.piece import Piece, Pieces, colour_shot
from calibration.site_build.work import Work, fingerprint
from calibration.video.film import read_small, small_lens, write_jpeg
from device.geometry import pixel_rays, rigid
from firmware_bridge.camera import Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS


def models_in(source: Path) -> list[Path]:
    """The source itself, or the models of a project. One that NaVIP aligned to a plan stands for the others."""
    for folders in (
        [source],
        [source / "sparse/geo"],
        [source / "sparse"],
        source.glob("sparse/*"),
        source.glob("[0-9]"),
    ):
        if found := [one for one in folders if (one / "images.bin").is_file() or (one / "images.txt").is_file()]:
            return sorted(found)
    return []


def read_colmap(source: Path, work: Work) -> Pieces:
    return without_strays([_piece(folder, work) for folder in models_in(source)])


def _piece(folder: Path, work: Work) -> Piece:
    import pycolmap

    pycolmap.logging.minloglevel = int(pycolmap.logging.Level.FATAL)
    try:
        model = pycolmap.Reconstruction(folder)
        images = sorted((model.images[n] for n in model.reg_image_ids()), key=lambda image: walk_order(image.name))
    except (ValueError, IndexError, RuntimeError, MemoryError) as error:
        cause = " ".join(str(error).split())[:120]
        raise InputError(f"{folder} is not a whole COLMAP model ({cause}); export it from COLMAP again") from None
    names = [image.name.strip().replace("\\", "/") for image in images]
    files, cameras = list(_files(folder, names)), [model.cameras[image.camera_id] for image in images]
    inputs = fingerprint(files), [(camera.model.name, camera.params.tolist()) for camera in cameras]
    kept = work.step("photos", inputs, partial(_undistort, files, cameras))
    shots = []
    for number, image in enumerate(images):
        pose, lens = image.cam_from_world().inverse(), _pinhole(image.camera, folder)
        if not np.isfinite(pose.matrix()).all() or abs(np.linalg.norm(pose.rotation.quat) - 1) > 0.05:
            raise InputError(f"{folder}: {image.name} has no proper pose; export the model from COLMAP again")
        pose.rotation.normalize()
        world_from_camera = rigid(pose.rotation.matrix(), pose.translation)
        shots.append(colour_shot(number * SECOND_NS, lens, kept / f"{number}.jpg", world_from_camera))
    return Piece(str(folder), names, shots)


def _files(model: Path, names: list[str]) -> Iterator[Path]:
    """A model does not say where its images are. They are in it, or in its project."""
    model = model.resolve()
    project = next((one.parent for one in (model, model.parent) if one.name == "sparse"), model.parent)
    folders = [model / "images", model, project / "images", project, *sorted(project.glob("*/"))]
    found = next((folder for folder in folders if any((folder / name).is_file() for name in names[:5])), folders[2])
    for name in names:
        if not (found / name).is_file():
            raise InputError(f"the COLMAP model {model} names the image {name!r}; put or link its images in {found}")
        yield found / name


def _pinhole(camera: Any, source: Path) -> Intrinsics:
    if not camera.is_perspective() or min(camera.focal_length_x, camera.focal_length_y) <= 0:
        raise InputError(f"{source}: a {camera.model.name} camera with no focal length; cut the images into flat views")
    centre = camera.principal_point_x - 0.5, camera.principal_point_y - 0.5
    full = Intrinsics(camera.width, camera.height, camera.focal_length_x, camera.focal_length_y, *centre)
    return small_lens(full, source)


def _undistort(files: list[Path], cameras: list[Any], folder: Path) -> None:
    last_id, where = None, np.empty(0)
    for number, file in enumerate(tqdm(files, "Reading images", unit="frame", disable=None, leave=False)):
        camera, pixels = cameras[number], read_small(file, None)
        height, width = pixels.shape[:2]
        if abs(width * camera.height / (height * camera.width) - 1) > 0.01:
            raise InputError(f"{file} is not of the shape that the model states, {camera.width} x {camera.height}")
        if camera.camera_id != last_id:
            rays, last_id = pixel_rays(_pinhole(camera, file)), camera.camera_id
            where = camera.img_from_cam(rays.reshape(-1, 3).astype(float)).reshape(*rays.shape[:2], 2)
        in_small = (where * (width / camera.width, height / camera.height) - 0.5).astype(np.float32)
        flat = cv2.remap(pixels, in_small, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        write_jpeg(folder / f"{number}.jpg", np.asarray(flat, np.uint8))

"""A site's folder: site.toml, and beside it the survey folder that it names.

A new survey is written beside the old one, and renaming a new site.toml into place switches between them. So a
power cut at any moment leaves one whole site, and other files in the folder are never touched.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from device.geometry import Transform
from device.site.description import (
    FILE_NAME,
    LARGEST_FILE_BYTES,
    SURVEY_PATTERN,
    TABLES,
    Description,
    check_description,
    description_text,
    parse_description,
    read_description,
)
from device.site.edits import SURVEYED, keep_edits
from device.site.model import Site
from device.site.survey import described_fields, open_survey, read_site, write_survey
from firmware_bridge.errors import InputError

STAGING = ".unfinished"
BACKUP = "site.toml.bak"


def load_site(folder: Path) -> Site:
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; give the site's folder, which holds {FILE_NAME}")
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} is not a site, as it has no {FILE_NAME}; make one with `handrail site build`")
    description = read_description(folder / FILE_NAME)
    return read_site(folder / description.survey, description)


def check_destination(folder: Path) -> Description | None:
    """Refuse a folder that `save_site` would refuse, before a long build. Gives the description that is there."""
    if (folder / FILE_NAME).is_file():
        return read_description(folder / FILE_NAME)
    if folder.exists() and not (folder.is_dir() and all(map(_is_ours, folder.iterdir()))):
        raise InputError(f"{folder} exists and is not a site, so it was left alone; choose a new or empty folder")
    return None


def save_site(site: Site, folder: Path) -> None:
    """Store a build. Where `folder` holds an earlier one, edits to its site.toml win over what `site` says."""
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with _alone_in(folder):
        _save(site, folder)


def edit_description(folder: Path, change: Callable[[str], str]) -> tuple[str, str]:
    """Replace site.toml's text with what `change` makes of it, if the site would still open. Gives both texts."""
    path, unfinished = folder / FILE_NAME, folder / f"{STAGING}.toml"
    with _alone_in(folder):
        read_description(path)
        before = path.read_text("utf-8-sig")
        if len((after := change(before)).encode()) > LARGEST_FILE_BYTES:
            raise InputError(f"{path} would be over {LARGEST_FILE_BYTES // 10**6} MB; split the site")
        description = parse_description(after, path)
        described_fields(folder / description.survey, description)
        try:
            unfinished.write_text(after, "utf-8", newline="\r\n" if b"\r\n" in path.read_bytes() else "\n")
            shutil.copymode(path, unfinished)
            _flush(unfinished)
            if path.read_text("utf-8-sig") != before:  # a text editor takes no lock
                raise InputError(f"another program saved {path} at the same moment; try again")
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
        _flush(folder)
    return before, after


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """A build and the editor take turns."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _save(site: Site, folder: Path) -> None:
    edited, staging = check_destination(folder), folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    (staging / "survey").mkdir(parents=True)
    try:
        description = write_survey(site, staging / "survey").as_built
        if edited:
            description = _with_edits(description, edited, folder, site.source_from_site)
        check_description(description, str(folder))
        (staging / FILE_NAME).write_text(_text(description, edited, folder), "utf-8")
        _flush(*staging.rglob("*"))
        (folder / description.survey).mkdir(exist_ok=True)
        for path in (staging / "survey").iterdir():  # one by one, as an equal survey may be in use, or need repair
            path.replace(folder / description.survey / path.name)
        _flush(folder / description.survey, folder)
        (staging / FILE_NAME).replace(folder / FILE_NAME)
        _flush(folder)
    finally:
        shutil.rmtree(staging)
    for path in folder.iterdir():
        if _is_ours(path) and path.name != description.survey:
            shutil.rmtree(path)


def _with_edits(rebuilt: Description, edited: Description, folder: Path, source_from_new: Transform) -> Description:
    try:
        old = open_survey(folder / edited.survey)
    except InputError:  # nothing says what was built, so everything counts as an edit
        return keep_edits(replace(rebuilt, floors=(), **dict.fromkeys(SURVEYED, ())), edited, rebuilt, np.eye(4))
    new_from_old = np.linalg.solve(source_from_new, np.array(old.manifest.source_from_site))  # it may hold a scale
    return keep_edits(old.as_built, edited, rebuilt, new_from_old)


def _text(description: Description, edited: Description | None, folder: Path) -> str:
    """The technician's own text where only the survey has changed; otherwise theirs is kept as a backup."""
    if edited:
        theirs = (folder / FILE_NAME).read_text("utf-8-sig")
        same_tables = all(set(getattr(edited, table)) == set(getattr(description, table)) for table in TABLES)
        if same_tables and edited.name == description.name:
            return theirs.replace(edited.survey, description.survey)
        if theirs != description_text(edited):
            shutil.copyfile(folder / FILE_NAME, folder / BACKUP)
    return description_text(description)


def _is_ours(path: Path) -> bool:
    return path.is_dir() and (path.name == STAGING or re.fullmatch(SURVEY_PATTERN, path.name) is not None)


def _flush(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

"""Copying a site to a device's storage. A power cut at any moment leaves the old site or the new one, whole."""

import ctypes
import fcntl
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from device.daemon.config import State
from device.site.description import FILE_NAME, read_description
from device.site.model import Site
from device.site.store import load_site
from firmware_bridge.errors import InputError
from workbench.install.system import STATE

AT_FDCWD, RENAME_EXCHANGE = -100, 2


def state_in(storage: Path) -> State:
    """`storage` is a device's root, or its state folder."""
    for state in (State(storage / STATE), State(storage)):
        if state.sites.is_dir() and state.settings.is_file():
            return state
    raise InputError(f"Handrail is not installed in {storage}; run `make install`, or name the device's mounted root")


def deploy(source: Path, state: State) -> Site:
    """Only what the device needs is copied. A site of the same name is kept beside it, hidden."""
    site, name = load_site(source), source.resolve().name
    if name.startswith("."):
        raise InputError(f"a device passes over a hidden folder such as {name}; rename it")
    place, arriving, earlier = (state.sites / form.format(name) for form in ("{}", ".{}.new", ".{}.old"))
    folder = os.open(state.sites, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        _remove(arriving)
        _copy(source, arriving)
        load_site(arriving)  # the source may have been saved again meanwhile
        give_to_the_service([arriving, *arriving.rglob("*")], state)
        os.sync()
        if place.exists():
            _exchange(arriving, place)
            _remove(earlier)
            arriving.rename(earlier)
        else:
            arriving.rename(place)
        os.fsync(folder)
    except OSError as error:
        raise InputError(f"{name} cannot be copied to {state.sites}: {error.strerror}; mend that and retry") from None
    finally:
        _remove(arriving)
        os.close(folder)
    return site


def give_to_the_service(paths: Iterable[Path], state: State) -> None:
    """By number, since the card may be in a computer that has no such user."""
    owner = state.folder.stat()
    for path in paths if os.geteuid() == 0 else ():
        os.lchown(path, owner.st_uid, owner.st_gid)


def _copy(source: Path, copy: Path) -> None:
    copy.mkdir()
    shutil.copyfile(source / FILE_NAME, copy / FILE_NAME)
    (survey := copy / read_description(copy / FILE_NAME).survey).mkdir()
    for path in filter(Path.is_file, (source / survey.name).iterdir()):
        shutil.copyfile(path, survey / path.name)


def _exchange(one: Path, other: Path) -> None:
    """Two renames would leave a moment with no site at all."""
    if ctypes.CDLL(None, use_errno=True).renameat2(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE):
        raise OSError(code := ctypes.get_errno(), os.strerror(code))


def _remove(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)

"""Loading a site in the supervisor, whose forks then share it, and restart in an instant."""

import gc
from dataclasses import replace
from pathlib import Path

import numpy as np

from device.daemon.post import Device, log
from firmware_bridge.errors import InputError


def loaded(device: Device) -> Device:
    """With the engine's kernels, and the first site that can be read. With none, obstacles can still be told."""
    from device.daemon.rehearsal import rehearse_engine

    gc.disable()  # all that loads now is kept, so looking for garbage would only delay the start
    device = replace(device, sites=tuple(device.state.site_folders(device.config)))
    if found := next(filter(None, (with_site(device, folder) for folder in device.sites)), None):
        device = found
    elif device.sites:
        device = replace(device, lasting_faults=(*device.lasting_faults, "site_unreadable"))
    rehearse_engine(device.config.wearer)
    gc.enable()
    return device


def with_site(device: Device, folder: Path) -> Device | None:
    from device.site.description import FILE_NAME, read_description
    from device.site.store import load_site

    try:
        site, description = load_site(folder), read_description(folder / FILE_NAME)
    except (InputError, OSError) as error:
        log.error("%s", error)
        return None
    indices = site.voxels.indices
    if indices.size and max(-int(indices.min()), indices.max()) <= np.iinfo(np.int16).max:  # over a kilometre each way
        site = replace(site, voxels=replace(site.voxels, indices=indices.astype(np.int16)))
    grids = {floor.name: floor.grid for floor in description.floors}
    return replace(device, site_folder=folder, site=site, survey=description.survey, grids=grids)

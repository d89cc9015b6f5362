"""The furniture, doors and stairs that a survey saw."""

from dataclasses import replace

from device.objects.detector import detect
from device.site.model import Floor, Voxels


def furnished(floor: Floor, voxels: Voxels) -> Floor:
    """Who sat where during the survey is not kept."""
    found = detect(voxels.centres() - (0, 0, floor.height_m))
    return replace(floor, objects=tuple(replace(one, taken=False) for one in found if one.sure))

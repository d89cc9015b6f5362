"""wearer.json: the settings that the wearer has chosen, and the places that they have saved."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import asdict

from device.daemon.post import Device
from device.settings import Settings
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file

if TYPE_CHECKING:
    from device.dialogue.messages import Kept

FORMAT = 1
LARGEST_FILE_BYTES = 4_000_000  # a thousand surveys, each with all its saved places


class _Choice(msgspec.Struct):
    value: Any
    replaces: Any  # what settings.toml said. Once a technician has changed that, the choice lapses.


class _Spot(msgspec.Struct):
    name: str
    grid: str  # which floor, whatever it has been called since
    x_m: float
    y_m: float


class _File(msgspec.Struct):
    format: int
    choices: dict[str, _Choice] = {}
    places: dict[str, list[_Spot]] = {}  # by survey, since another survey may have another frame


def recalled_settings(device: Device) -> Settings:
    """The engine tells the wearer of a file that cannot be read."""
    with suppress(InputError):
        return _read(device)[1]
    return device.config.wearer


def recalled(device: Device) -> tuple["Kept", InputError | None]:
    from device.dialogue.messages import Kept
    from device.site.model import Place

    try:
        file, settings = _read(device)
    except InputError as error:
        return Kept(device.config.wearer), error
    spots, floors = file.places.get(device.survey, []), {grid: name for name, grid in device.grids.items()}
    places = (Place(spot.name, floors[spot.grid], spot.x_m, spot.y_m) for spot in spots if spot.grid in floors)
    return Kept(settings, tuple(places)), None


def keep(device: Device, kept: "Kept") -> None:
    """A power cut leaves either the old file or the new one. One that cannot be read is set aside, and not lost."""
    path, standard = device.state.wearer, asdict(device.config.wearer)
    try:
        places = _read(device)[0].places
    except InputError:
        path.replace(path.with_suffix(".unreadable"))
        places = {}
    if device.survey:
        places.pop(device.survey, None)
        spots = [_Spot(one.name, device.grids[one.floor], one.x_m, one.y_m) for one in kept.saved_places]
        places |= {device.survey: spots} if spots else {}
    choices = {
        name: _Choice(value, standard[name]) for name, value in asdict(kept.settings).items() if value != standard[name]
    }
    replace_file(path, msgspec.json.format(msgspec.json.encode(_File(FORMAT, choices, places))))


def _read(device: Device) -> tuple[_File, Settings]:
    path, standard = device.state.wearer, asdict(device.config.wearer)
    try:
        with path.open("rb") as opened:
            file = msgspec.json.decode(opened.read(LARGEST_FILE_BYTES).decode("utf-8-sig"), type=_File)
        if file.format != FORMAT:
            raise InputError(f"{path} has format {file.format}, and this version reads only {FORMAT}; upgrade Handrail")
        chosen = {name: one.value for name, one in file.choices.items() if standard.get(name, ()) == one.replaces}
        return file, msgspec.convert(standard | chosen, Settings)
    except FileNotFoundError:
        return _File(FORMAT), device.config.wearer
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError, OSError) as error:
        raise InputError(f"{path} cannot be read ({error}); restore it or delete it") from None

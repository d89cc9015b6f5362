"""Checking all that a device needs: the state folder, the computer, and a real reading from each part."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from calibration.sensors.procedure import summary
from device.calibration import load_calibration
from device.daemon.config import Config, State
from device.daemon.drivers import Computer
from device.dialogue.upkeep import FULL_DISK_BYTES, HOT_C
from device.output.voice import Voice
from device.site.store import load_site
from firmware_bridge.errors import InputError
from firmware_bridge.i2c.bus import Bus
from firmware_bridge.selftest import examine
from workbench.install.prepare import missing_phrases


@dataclass(frozen=True, slots=True)
class Verdict:
    part: str
    ok: bool
    text: str  # what was found, or the problem and its remedy


def check_up(state: State, bus: Bus | None = None) -> Iterator[Verdict]:
    yield (settings := _judged("settings", lambda: f"worn on the {state.config().wearer.mount}"))
    config = state.config() if settings.ok else Config()
    if config.recording.survey:
        yield Verdict("site", True, "none is used in survey mode, which does not guide")
    if not (folders := state.site_folders(config)) and not config.recording.survey:
        yield Verdict("site", False, "there is none, so it can only warn of obstacles; run `make deploy SITE=FOLDER`")
    for folder in folders:
        yield _judged("site", partial(_site, folder))
    yield _judged("calibration", lambda: summary(state.folder, config))
    yield _judged("voice", lambda: _voice(state, settings.ok))
    yield _judged("computer", lambda: _computer(state))
    calibration = None
    with suppress(InputError):  # told above
        calibration = load_calibration(state.folder, config.hardware)
    for finding in examine(config.hardware, bus, calibration):
        if finding.part in config.not_fitted:
            yield Verdict(finding.part, True, "not fitted")
        else:
            yield Verdict(finding.part, finding.ok, finding.text)


def _judged(part: str, check: Callable[[], str]) -> Verdict:
    try:
        return Verdict(part, True, check())
    except (InputError, OSError) as error:
        return Verdict(part, False, str(error))


def _site(folder: Path) -> str:
    site = load_site(folder)
    if site.room_head:
        return f"{site.name}, which names rooms and does not guide"
    if not (site.floors and site.places):
        raise InputError(f"{folder} has no places on a floor, so it cannot guide; add them to its site.toml")
    return f"{site.name}, with {len(site.places)} places"


def _voice(state: State, knows_the_settings: bool) -> str:
    if not state.voice.is_dir():
        raise InputError(f"there is no {state.voice}; run `make install`")
    voice = Voice(state.voice, state.phrases)
    voice.load()
    if knows_the_settings and (missing := len(missing_phrases(state, voice))):
        raise InputError(f"{missing} phrases are not rendered ahead, and would start late; run `make install` again")
    return "it loads"


def _computer(state: State) -> str:
    if not os.access(state.folder, os.W_OK):
        raise InputError(f"{state.folder} cannot be written; mount it writable, and run `make install` again")
    (vitals,) = Computer(state.folder).read()
    if vitals.free_disk_bytes < FULL_DISK_BYTES:
        raise InputError(f"the disk is full; delete logs from {state.logs}")
    if (vitals.temperature_c or 0) >= HOT_C:
        raise InputError(f"the processor is at {vitals.temperature_c:.0f} °C; check its fan")
    heat = "" if vitals.temperature_c is None else f", {vitals.temperature_c:.0f} °C"
    return f"{vitals.free_disk_bytes / 1e9:.1f} GB free{heat}"

"""The state folder, which is all that the daemon writes to, and the settings file in it."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from device.settings import Settings
from firmware_bridge.errors import InputError
from firmware_bridge.hardware import Hardware

STANDARD_STATE = Path("/var/lib/handrail")
LARGEST_FILE_BYTES = 100_000
LAST_SITE = ".last"


class Recording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    limit_mb: Annotated[int, msgspec.Meta(ge=0)] = 1000  # of all logs together; 0 records nothing
    images: bool = False
    sound: bool = False
    survey: bool = False  # record walks for mapping, in place of guiding and of the usual logs


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    site: str = ""  # to use this one alone
    not_fitted: frozenset[Literal["battery", "microphone"]] = frozenset()
    wearer: Settings = Settings()
    hardware: Hardware = Hardware()
    recording: Recording = Recording()


@dataclass(frozen=True, slots=True)
class State:
    folder: Path

    @property
    def settings(self) -> Path:
        return self.folder / "settings.toml"

    @property
    def wearer(self) -> Path:
        return self.folder / "wearer.json"

    @property
    def sites(self) -> Path:
        return self.folder / "sites"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def voice(self) -> Path:
        return self.folder / "voice"

    @property
    def phrases(self) -> Path:
        return self.voice / "phrases"

    def config(self) -> Config:
        if not self.settings.exists():
            return Config()
        try:
            if self.settings.stat().st_size > LARGEST_FILE_BYTES:
                raise InputError(f"{self.settings} is too large to be a settings file; replace it")
            config = msgspec.convert(tomllib.loads(self.settings.read_text("utf-8-sig")), Config)
        except UnicodeDecodeError:
            raise InputError(f"{self.settings} is not UTF-8 text; save it again as UTF-8") from None
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise InputError(f"{self.settings}: {error}; correct the file") from None
        except OSError as error:
            raise InputError(f"{self.settings}: {error.strerror}; run `make install` again") from None
        if not config.wearer.hazard_alerts:  # it is for the simulator's comparison
            raise InputError(f"{self.settings}: a device must warn of hazards; remove hazard_alerts")
        return config

    def site_folders(self, config: Config) -> list[Path]:
        """Those that the device may choose from, beginning with the one that it last recognised."""
        if config.recording.survey:
            return []
        if config.site:
            return [self.sites / config.site]
        last = (self.sites / LAST_SITE).resolve()
        return sorted(filter(Path.is_dir, self.sites.glob("[!.]*")), key=lambda path: (path.resolve() != last, path))

    def note_last_site(self, folder: Path) -> None:
        (link := self.sites / f"{LAST_SITE}.link").unlink(missing_ok=True)
        link.symlink_to(folder.name)
        link.replace(self.sites / LAST_SITE)

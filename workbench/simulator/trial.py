"""A whole trial: survey a building, build its site, and send walkers through it side by side."""

import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

from calibration.site_build.build import build_site
from device.cues.cue import Cue
from device.log.header import LogHeader, site_beside
from device.log.reader import read_log
from device.log.writer import LogWriter
from device.site.model import Site
from device.site.store import check_destination, load_site, save_site
from firmware_bridge.errors import InputError
from firmware_bridge.readings import Reading
from workbench.simulator.building import Building, make_building
from workbench.simulator.map_truth import MapTruth
from workbench.simulator.outcome import Moment, Outcome
from workbench.simulator.storeys import stacked
from workbench.simulator.survey import landings, write_survey
from workbench.simulator.survey_walk import mapped_site, write_survey_walk
from workbench.simulator.textures import Picture, read_photographs
from workbench.simulator.walk import Conditions, Walk

SITE_NAME = "simulated building"


@dataclass(frozen=True, slots=True)
class Trial:
    seed: int
    textures: Path | None
    site_folder: Path
    log_folder: Path | None
    conditions: Conditions
    floors: int = 1
    is_survey_posed: bool = False  # quicker than mapping a walk from its readings alone

    @property
    def site_name(self) -> str:
        floors = f" of {self.floors} floors" if self.floors > 1 else ""
        return f"{SITE_NAME} {self.seed}{floors}" + (f" with {self.textures.resolve().name}" if self.textures else "")


def prepare_site(trial: Trial, surveyed: Path | None) -> None:
    """Survey the building, unless that has been done. Nothing is cleared until every input is known to be good."""
    _world(trial.seed, trial.floors, trial.textures)
    if surveyed and (name := load_site(surveyed).name) != trial.site_name:
        raise InputError(
            f"{surveyed} is '{name}', not '{trial.site_name}'; give its --building, --floors and --textures"
        )
    if surveyed:
        MapTruth.beside(surveyed)
    for path in trial.log_folder.glob("walk-*.mcap") if trial.log_folder else ():
        if not read_log(path).header.simulated:
            raise InputError(f"{path} is a real recording, and a trial would replace it; choose another -o")
    if surveyed and surveyed.resolve() == trial.site_folder.resolve():
        return
    if trial.log_folder:
        trial.log_folder.mkdir(parents=True, exist_ok=True)
        _clear_earlier_trial(trial.log_folder)
    if surveyed:
        shutil.copytree(surveyed, trial.site_folder, dirs_exist_ok=True)
    else:
        survey_site(trial)


def _clear_earlier_trial(folder: Path) -> None:
    """Logs of an earlier trial would no longer match the site beside them. A real site is never replaced."""
    if earlier := check_destination(folder / "site"):
        if not earlier.name.startswith(SITE_NAME):
            raise InputError(f"{folder / 'site'} is the site '{earlier.name}', not a simulated one; choose another -o")
        shutil.rmtree(folder / "site")
        for path in (*folder.glob("walk-*.mcap"), *folder.glob("walk-*.wav")):
            path.unlink()


def survey_site(trial: Trial) -> None:
    building, photographs = _world(trial.seed, trial.floors, trial.textures)
    with tempfile.TemporaryDirectory() as scratch:
        if trial.is_survey_posed:
            write_survey(building, photographs, Path(scratch))
            site, truth = build_site([Path(scratch)], trial.site_name), None
        else:
            true_poses = write_survey_walk(building, photographs, log := Path(scratch, "survey.mcap"))
            site, truth = mapped_site(log, true_poses, Path(scratch, "work"), trial.site_name)
    save_site(replace(site, landings=landings(building, site.floors, truth)), trial.site_folder)
    if truth:
        truth.save(trial.site_folder)


def run_walks(trial: Trial, count: int, jobs: int) -> Iterator[Outcome]:
    """In order, and the same however many run at once."""
    numbers = range(1, count + 1)
    if min(jobs, count) == 1:
        site = load_site(trial.site_folder)
        yield from (_walk(trial, site, number) for number in numbers)
        return
    # An OpenGL context does not survive a fork.
    with ProcessPoolExecutor(min(jobs, count), get_context("spawn")) as pool:
        try:
            yield from pool.map(partial(_walk_in_worker, trial), numbers)
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _world(seed: int, floors: int, textures: Path | None) -> tuple[Building, list[Picture]]:
    return stacked(make_building(seed), floors), read_photographs(textures) if textures else []


_workers_site = cache(load_site)


def _walk_in_worker(trial: Trial, number: int) -> Outcome:
    return _walk(trial, _workers_site(trial.site_folder), number)


def _walk(trial: Trial, site: Site, number: int) -> Outcome:
    walk = Walk(*_world(trial.seed, trial.floors, trial.textures), site, number, trial.conditions)
    truth = MapTruth.beside(trial.site_folder)
    if trial.log_folder is None:
        outcome = walk.run(lambda _: None)
    else:
        path = trial.log_folder / f"walk-{number}.mcap"
        with LogWriter(path, LogHeader(walk.settings, site_beside(path, trial.site_folder), simulated=True)) as log:
            outcome = walk.run(partial(_record, log, truth))
    return truth.scored(outcome) if truth else outcome


def _record(log: LogWriter, truth: MapTruth | None, item: Reading | Cue | Moment) -> None:
    if not isinstance(item, Moment):
        log.write(item)
        return
    log.write_pose("truth", item.t_ns, (truth.on_map(item) if truth else item).site_from_camera)
    if item.estimate:
        log.write_pose("estimate", item.t_ns, item.estimate.site_from_camera)

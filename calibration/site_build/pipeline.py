"""`site build`: any sources to a saved site and a report, keeping each costly step so that it can be resumed."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from calibration.imports.pins import Distance
from calibration.imports.scan import Scan, read_scan
from calibration.mapping.mapper import Mapped, map_walks
from calibration.sequence import Shot
from calibration.site_build.build import Walks, lay_out_walks, read_walks
from calibration.site_build.colour_layout import lay_out_pieces
from calibration.site_build.layout import Layout
from calibration.site_build.placing import place
from calibration.site_build.plans import gather_plans
from calibration.site_build.report import FILE_NAME, Report, read_report
from calibration.site_build.sources import WITH_DEPTH, WITHOUT_DEPTH, Kind, Sources, kind_of, of_kind, read_pieces
from calibration.site_build.standing import stand
from calibration.site_build.work import Work, fingerprint
from calibration.site_check.held_out import hold_out, save_held_out
from calibration.visual.build import build_visual_map
from device.locate.visual_map import VisualMap, load_visual_map, save_visual_map
from device.site.description import ON_FLOORS, Description
from device.site.store import check_destination, load_site, save_site
from device.site.survey import open_survey
from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file

LEAST_USED = 0.9  # of the frames
NO_FLOOR = "No floor was seen; survey with the floor in view."


@dataclass(frozen=True, slots=True)
class Request:
    sources: Sequence[Path] = ()  # with none that holds frames, those of the last build are added
    pins: Sequence[Path] = ()
    distances: Sequence[Distance] = ()
    metres_per_pixel: Sequence[float] = ()
    metres_per_unit: float | None = None
    name: str | None = None
    update: bool = False


def rebuild(site_folder: Path) -> Report:
    """From the same sources, as after pins have changed."""
    return build(Request(), site_folder)


def build(request: Request, site_folder: Path) -> Report:
    earlier, last, work = check_destination(site_folder), read_report(site_folder), Work(site_folder)
    request, sources = _complete(request, last, site_folder)
    plans = gather_plans(site_folder, sources, request.metres_per_pixel, request.distances)
    pictures, scans = plans.read(site_folder), [read_scan(path) for path in of_kind(sources, Kind.SCAN)]
    scales = [plan.metres_per_pixel for plan in pictures]
    mapped = None
    if of_kind(sources, *WITH_DEPTH):
        layout, mapped = _with_depth(sources, scans, request.update, site_folder if earlier else None, work)
    else:
        found = read_pieces(sources, request.metres_per_unit, work)
        placing = place([stand(piece) for piece in found.pieces], plans.pinning, scales)
        placing.problems[:0], scales = found.problems, placing.plan_scales
        layout = lay_out_pieces(placing, pictures, scans, found.frames_total)
        if of_kind(sources, Kind.COLMAP, Kind.NAVIP) and not layout.report.anchors:  # each run has a frame of its own
            poses = hashlib.sha256(placing.placed[0].standing.piece.poses.tobytes()).hexdigest()
            layout = replace(layout, report=msgspec.structs.replace(layout.report, anchors=(f"model {poses}",)))
    report = _concluded(layout, request, sources)
    if earlier and _has_edits(earlier, site_folder):
        _check_same_frame(report, plans.before.anchors, site_folder)

    for_map, held = hold_out(layout.shots)
    name = request.name or (earlier.name if earlier else site_folder.resolve().name)
    save_site(layout.site(name, _visual_map(for_map, work)), site_folder)
    replace_file(work.path(FILE_NAME), msgspec.json.encode(report))
    plans.keep(site_folder, scales, report.anchors)
    if mapped:
        mapped.keep()
    else:
        shutil.rmtree(work.path("mapping"), ignore_errors=True)
    save_held_out(held, site_folder)
    work.tidy(also="looks")
    return report


def _complete(request: Request, last: Report | None, site_folder: Path) -> tuple[Request, Sources]:
    """With each source once, and of kinds that go together."""
    unique = {source.resolve(): source for source in request.sources}
    sources = {source: kind_of(source) for source in unique.values()} | dict.fromkeys(request.pins, Kind.PINS)
    if not of_kind(sources, *WITH_DEPTH, *WITHOUT_DEPTH):
        if not last:
            raise InputError(f"{site_folder} needs frames to locate by; give a video, a sequence, a log or a model")
        sources = {path: kind_of(path) for path in map(Path, last.sources) if path.resolve() not in unique} | sources
        unit = request.metres_per_unit or last.metres_per_unit
        request = replace(request, metres_per_unit=unit, update=last.update)
    if request.metres_per_unit and not of_kind(sources, Kind.COLMAP, Kind.NAVIP):
        raise InputError("--metres-per-unit is for a COLMAP model or a NaVIP list; for a video, give a --distance")
    if request.update and not of_kind(sources, Kind.DEPTH, Kind.LOG):
        raise InputError("--update takes survey logs, or sequences with depth and no poses; leave it out")
    if measured := of_kind(sources, *WITH_DEPTH):
        others = [source for source, kind in sources.items() if kind not in (*WITH_DEPTH, Kind.POSED_COLOUR, Kind.SCAN)]
        if others or request.distances:
            other = f"{others[0]}, {sources[others[0]].value}," if others else "--distance"
            raise InputError(f"{other} does not go with {measured[0]}, {sources[measured[0]].value}; leave one out")
    return request, sources


def _with_depth(
    sources: Sources, scans: Sequence[Scan], update: bool, earlier: Path | None, work: Work
) -> tuple[Layout, Mapped | None]:
    posed = read_walks(of_kind(sources, Kind.POSED_DEPTH, Kind.POSED_COLOUR))
    if not (unposed := of_kind(sources, Kind.DEPTH, Kind.LOG)):
        return lay_out_walks(posed, scans), None
    mapped = map_walks(
        unposed, work.path("mapping"), posed.walks, load_site(earlier) if earlier else None, update, posed.marks
    )
    layout = lay_out_walks(Walks(mapped.walks, mapped.marks, posed.frames_total + mapped.frames_total), scans)
    report = msgspec.structs.replace(layout.report, notes=tuple(mapped.notes), problems=tuple(mapped.faults))
    return replace(layout, report=report), mapped


def _concluded(layout: Layout, request: Request, sources: Sources) -> Report:
    problems = list(layout.report.problems)
    if layout.scaled and not layout.floors:
        problems.append(NO_FLOOR)
    if not problems and (share := len(layout.shots) / layout.frames_total) < LEAST_USED:
        problems.append(f"Only {share:.0%} of the frames have a pose; check that no part of the building is missing.")
    for folder in of_kind(sources, Kind.COLOUR, Kind.COLMAP, Kind.NAVIP):
        if (places := folder / "places.csv").exists():
            problems.append(f"{places} is read only with metric poses; import it with `handrail site places`.")
    kept = tuple(str(source.absolute()) for source in of_kind(sources, *WITH_DEPTH, *WITHOUT_DEPTH, Kind.SCAN))
    given = {"sources": kept, "metres_per_unit": request.metres_per_unit, "update": request.update}
    return msgspec.structs.replace(layout.report, problems=tuple(problems), **given)


def _has_edits(description: Description, site_folder: Path) -> bool:
    try:
        built = open_survey(site_folder / description.survey).as_built
    except InputError:
        return any(getattr(description, table) for table in ON_FLOORS)
    return any(set(getattr(description, table)) - set(getattr(built, table)) for table in ON_FLOORS)


def _check_same_frame(report: Report, anchors: tuple[str, ...], site_folder: Path) -> None:
    """A drop that was marked by hand must never move off its staircase."""
    if not (set(anchors) <= set(report.anchors) if anchors else not report.anchors):
        raise InputError(
            f"this build has another scale or frame, so what is marked in {site_folder} would be in the wrong place; "
            f"build into a new folder. {' '.join(report.problems)}".strip().removesuffix(".")
        )


def _visual_map(shots: Sequence[Shot], work: Work) -> VisualMap:
    files = fingerprint(path for shot in shots for path in (shot.colour_path, shot.depth_path) if path)
    views = [(shot.camera, shot.world_from_camera is not None and shot.world_from_camera.tobytes()) for shot in shots]
    return load_visual_map(work.step("looks", (files, views), lambda to: save_visual_map(build_visual_map(shots), to)))

"""A floor's page, and the form of each thing on it."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for

from calibration.site_check.coverage import covered_share
from firmware_bridge.errors import InputError
from workbench.editor.desk import desk
from workbench.editor.drafts import frame_showing
from workbench.editor.drawing import drawing_of
from workbench.editor.points import on_floor, read_number, read_points
from workbench.editor.probe import words_at
from workbench.editor.things import KINDS, changes_between, thing_from, things_in, title_of, values_of
from workbench.report.plan import CELL_STYLES

pages = Blueprint("floor", __name__)
TABLE = f"<any({', '.join(KINDS)}):table>"


@pages.get("/")
def home() -> Any:
    return redirect(url_for(".overview", number=0) if desk().site.floors else url_for("pins.frames"))


@pages.get("/floors/<int:number>")
def overview(number: int) -> str:
    floor, appraisal = desk().floor(number), desk().appraisal
    listed = {
        table: {
            key: title_of(table, thing)
            for key, thing in things_in(desk().description, table).items()
            if any(entry.floor == floor.name for entry in thing)
        }
        for table in KINDS
    }
    weak = [one for one in appraisal.findings if any(spot.floor == floor.name for spot in one.spots)]
    share = covered_share(appraisal.covers[floor.name])
    page = {"drawing": drawing_of(desk(), number, weak), "cell_styles": CELL_STYLES.values()}
    return render_template("floor.html", **page, kinds=KINDS, listed=listed, weak=weak, share=share)


@pages.get("/floors/<int:number>/words")
def words(number: int) -> Any:
    floor = desk().floor(number)
    point = on_floor((read_number(request.args["x"], "x"), read_number(request.args["y"], "y")), floor, "the cursor")
    return {"words": words_at(desk().site, floor, desk().appraisal.covers[floor.name], point)}


@pages.route(f"/floors/<int:number>/{TABLE}/<key>", methods=["GET", "POST"])
def form(number: int, table: str, key: str) -> Any:
    """The key of a thing that is being added is `new`."""
    floors, kind, error, draft = desk().site.floors, KINDS[table], "", None
    old = () if key == "new" else things_in(desk().description, table).get(key)
    if request.method == "POST":
        values = request.form.to_dict()
        try:
            if "draft" in values:
                draft = _draft(number, values)
            elif "accepted" in values:
                values[f"description-{number}"] = values["accepted"]
            else:
                return desk().done(_save(table, old, values), url_for(".overview", number=number))
        except (InputError, OSError) as refusal:  # the form comes back as it was typed
            error = str(refusal).removeprefix(f"{desk().folder / 'site.toml'}: ")
    elif old is None:
        abort(404)
    else:
        values = values_of(old, floors) if old else {}
    drawings = [drawing_of(desk(), n) for n in (range(len(floors)) if table == "landings" else [number])]
    title = f"Edit {title_of(table, old)}" if old else f"Add a {kind.noun}"
    page = {"title": title, "kind": kind, "table": table, "number": number, "drawings": drawings, "is_new": not old}
    return render_template("thing.html", values=values, error=error, draft=draft, **page), 400 if error else 200


def _draft(number: int, values: dict[str, str]) -> dict[str, str]:
    drafter, points = desk().drafter or abort(404), read_points(values[f"points-{number}"], "Position")
    if not points:
        raise InputError("mark the position first")
    frame = frame_showing(desk().site, desk().folder, desk().floor(number), points[0])
    return {"words": drafter.describe(frame), "frame": frame.name}


def _save(table: str, old: Any, values: dict[str, str]) -> str:
    if old is None:
        raise InputError(
            "this was changed or removed elsewhere since the form was opened; open it again from its floor"
        )
    if values["frame"] != desk().frame:
        raise InputError("the site was built again, or its floors were changed; check the points, and save again")
    new = () if "remove" in values else thing_from(table, values, desk().site.floors)
    if not (new or old):
        abort(404)
    what = f"{'saved' if new else 'removed'} {title_of(table, new or old)}"
    desk().change(what, changes_between(table, old, new))
    return what

"""The pages that concern the whole site: routes, the check, names, importing and undoing."""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from msgspec.structs import replace

from calibration.site_build.places import one_line
from calibration.site_check.check import by_remedy, figure_lines, verdict
from device.site.description import ON_FLOORS
from firmware_bridge.errors import InputError
from workbench.editor.desk import desk
from workbench.editor.drawing import drawing_of
from workbench.editor.place_import import import_places
from workbench.editor.preview import preview_route
from workbench.editor.retyping import Change
from workbench.report.transcript import clock, vibration_name

pages = Blueprint("site", __name__)


@pages.get("/route")
def route() -> str:
    site, asked = desk().site, request.args
    if "from" not in asked:
        return render_template("route.html")
    places = {place.name: place for place in site.places}
    try:
        if not {asked["from"], asked["to"]} <= places.keys():
            raise InputError("one of those places has been renamed or removed; choose again")
        preview = preview_route(site, places[asked["from"]], places[asked["to"]], "avoid_stairs" in asked)
    except InputError as error:
        return render_template("route.html", error=str(error))
    numbers = {floor.name: number for number, floor in enumerate(site.floors)}
    drawings = [drawing_of(desk(), numbers[floor], path=path) for floor, path in preview.paths.items()]
    said = [(clock(cue.t_ns), cue.text, vibration_name(cue) if cue.vibration else "") for cue in preview.cues]
    return render_template("route.html", preview=preview, drawings=drawings, said=said)


@pages.route("/check", methods=["GET", "POST"])
def check() -> Any:
    if request.method == "POST":
        desk().run_check()
    if (result := desk().appraisal.check) is None:
        return render_template("check.html")
    if request.method == "POST":
        return desk().done("the check has finished", url_for(".check"))
    groups = {"To redo": by_remedy(result.findings, True), "Advice": by_remedy(result.findings, False)}
    return render_template("check.html", verdict=verdict(result), figures=list(figure_lines(result)), groups=groups)


@pages.route("/names", methods=["GET", "POST"])
def names() -> Any:
    if request.method == "GET":
        return render_template("names.html")
    description = desk().description

    def typed(field: str, now: str) -> str:
        """A name that was left alone in the form does not undo an edit that was made elsewhere."""
        return now if request.form.get(field) == request.form.get(f"was-{field}") else one_line(request.form[field])

    renamed = {floor.name: typed(floor.grid, floor.name) for floor in description.floors}
    changes = [Change("floors", floor, replace(floor, name=renamed[floor.name])) for floor in description.floors]
    for table in ON_FLOORS:
        changes += [Change(table, one, replace(one, floor=renamed[one.floor])) for one in getattr(description, table)]
    try:
        if not (name := typed("name", description.name)):
            raise InputError("give the site a name")
        desk().change("saved the names", changes, name)
    except InputError as error:
        return render_template("names.html", error=str(error)), 400
    return desk().done("saved the names", url_for(".names"))


@pages.route("/import", methods=["GET", "POST"])
def import_csv() -> Any:
    if request.method == "GET":
        return render_template("import.html")
    file = request.files["file"]
    try:
        return desk().done(import_places(desk(), file.stream, file.filename or "the file"), url_for(".import_csv"))
    except InputError as error:
        return render_template("import.html", error=str(error)), 400


@pages.post("/undo")
def undo() -> Any:
    if request.form["what"] != desk().last_change:
        raise InputError("something else has been changed since this page was opened; open it again")
    number = request.form.get("number", type=int)
    address = url_for("floor.home") if number is None else url_for("floor.overview", number=number)
    return desk().done(f"undid: {desk().undo()}", address)

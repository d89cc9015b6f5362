"""Pinning frames on a floor plan, and giving measured distances. Both take effect at the next build."""

import math
from io import BytesIO
from typing import Any

import msgspec
from flask import Blueprint, Response, abort, render_template, request, url_for
from PIL import Image

from calibration.imports.pins import Distance, Pin, Pinning, read_pinning, write_pinning
from calibration.site_build.report import read_report
from firmware_bridge.errors import InputError
from workbench.editor.desk import desk
from workbench.editor.pinning import frames_of, shown_plan
from workbench.editor.points import points_text, read_number, read_points

pages = Blueprint("pins", __name__)
ON_A_PAGE = 24
PICTURE_PX = 640


@pages.get("/frames")
def frames(error: str = "") -> str:
    report, pinning = read_report(desk().folder), read_pinning(desk().folder)
    pinned = {pin.frame for pin in pinning.pins}
    # Spread over the whole piece, as pins should be. Those between are reached from a frame's own page.
    samples = [
        (piece, [one for n, one in enumerate(piece.frames) if n % step == 0 or one.name in pinned])
        for piece in (report.pieces if report else ())
        if (step := math.ceil(len(piece.frames) / ON_A_PAGE))
    ]
    return render_template("frames.html", report=report, pinning=pinning, pinned=pinned, samples=samples, error=error)


@pages.get("/frames/picture")
def picture() -> Response:
    frame, jpeg = frames_of(desk().folder).get(request.args["frame"]) or abort(404), BytesIO()
    with Image.open(frame.image) as image:
        image.thumbnail((PICTURE_PX, PICTURE_PX))
        image.convert("RGB").save(jpeg, "JPEG")
    return Response(jpeg.getvalue(), mimetype="image/jpeg")


@pages.get("/plans/<int:number>.png")
def plan(number: int) -> Response:
    plans = read_pinning(desk().folder).plans
    return Response(shown_plan(desk().folder, plans[number])[0], mimetype="image/png") if plans[number:] else abort(404)


@pages.route("/frames/pin", methods=["GET", "POST"])
def pin() -> Any:
    name, names, pinning, error = request.args["frame"], list(frames_of(desk().folder)), read_pinning(desk().folder), ""
    old, files = next((one for one in pinning.pins if one.frame == name), None), [one.file for one in pinning.plans]
    file = request.args.get("plan") or (old or next(reversed(pinning.pins), None) or Pin("", "", 0, 0)).plan
    if name not in names or not files:
        abort(404)
    number = files.index(file) if file in files else 0
    box, typed = shown_plan(desk().folder, pinning.plans[number])[1], request.form.get("points", "")
    if request.method == "POST":
        others = [one for one in pinning.pins if one.frame != name]
        try:
            points = read_points(typed, "Position")
            if len(points) != 1 or not (0 <= points[0][0] <= box.width and 0 <= points[0][1] <= box.height):
                raise InputError(f"Position: give one column up to {box.width} and one row up to {box.height}")
            return _save(f"pinned {name}", pinning, pins=[*others, Pin(name, files[number], *points[0])])
        except InputError as refusal:
            error = str(refusal)
    elif old and old.plan == files[number]:
        typed = points_text([(old.column, old.row)])
    index, pins = names.index(name), [one for one in pinning.pins if one.plan == files[number]]
    page = {"name": name, "number": number, "files": files, "box": box, "typed": typed, "pins": pins, "error": error}
    neighbours = {"Earlier frame": names[:index][-1:], "Later frame": names[index + 1 :][:1]}
    return render_template("pin.html", neighbours=neighbours, **page), 400 if error else 200


@pages.post("/frames")
def change() -> Any:
    pinning, form = read_pinning(desk().folder), request.form
    try:
        if "unpin" in form:
            pins = [one for one in pinning.pins if one.frame != form["unpin"]]
            return _save(f"removed the pin of {form['unpin']}", pinning, pins=pins)
        if "plan" in form:
            scale = read_number(form["scale"], "The scale") if form["scale"].strip() else None
            plans = [
                msgspec.structs.replace(one, metres_per_pixel=scale) if one.file == form["plan"] else one
                for one in pinning.plans
            ]
            return _save(f"saved the scale of {form['plan']}", pinning, plans=plans)
        ends = form["from"], form["to"]
        others = [one for one in pinning.distances if {one.from_frame, one.to_frame} != set(ends)]
        if "remove" in form:
            return _save("removed the distance", pinning, distances=others)
        if len(set(ends) & frames_of(desk().folder).keys()) < 2:
            raise InputError("a distance runs between two different frames; choose them from the lists")
        distance = Distance(*ends, read_number(form["metres"], "The distance"))
        return _save("saved the distance", pinning, distances=[*others, distance])
    except InputError as error:
        return frames(str(error)), 400


@pages.post("/frames/build")
def build() -> Any:
    from calibration.site_build.pipeline import rebuild  # it needs the mapping extra, and nothing else here does

    try:
        outcome = "the build is not good enough yet" if rebuild(desk().folder).problems else "the build is good enough"
    except InputError as error:
        return frames(str(error)), 400
    return desk().done(outcome, url_for(".frames"))


def _save(what: str, pinning: Pinning, **changed: Any) -> Any:
    try:
        checked = msgspec.convert(msgspec.to_builtins(msgspec.structs.replace(pinning, **changed)), Pinning)
    except msgspec.ValidationError:
        raise InputError("that length is out of range; give metres, above 0 and up to 2000") from None
    write_pinning(desk().folder, checked)
    return desk().done(f"{what}. It is used at the next build", url_for(".frames"))

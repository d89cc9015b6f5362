"""What the pages share: the open site, and what has been worked out from it."""

from functools import cached_property
from itertools import chain
from pathlib import Path

from flask import abort, current_app, redirect
from werkzeug import Response

from calibration.site_check.check import Check, check_site
from calibration.site_check.coverage import coverage_findings, coverage_of
from calibration.site_check.finding import Finding, visual_of
from calibration.site_check.ways import way_findings
from device.grid import Grid
from device.site.model import Floor, Site
from workbench.editor.drafts import Drafter
from workbench.editor.open_site import OpenSite


class Appraisal:
    """Of one state of the site."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.check: Check | None = None  # it is slow, so it waits to be asked for

    @cached_property
    def covers(self) -> dict[str, Grid]:
        return {floor.name: coverage_of(self.site, floor) for floor in self.site.floors}

    @cached_property
    def _quick_findings(self) -> list[Finding]:
        patches = (coverage_findings(self.site, floor, self.covers[floor.name]) for floor in self.site.floors)
        return sorted([*way_findings(self.site), *chain(*patches)], key=lambda finding: not finding.must_redo)

    @property
    def findings(self) -> list[Finding]:
        return self.check.findings if self.check else self._quick_findings


class Desk(OpenSite):
    def __init__(self, folder: Path, with_drafts: bool) -> None:
        super().__init__(folder)
        visual_of(self.site)
        self.drafter = Drafter() if with_drafts else None
        self._appraisal, self._notice = Appraisal(self.site), ""

    @property
    def appraisal(self) -> Appraisal:
        if self._appraisal.site is not self.site:
            self._appraisal = Appraisal(self.site)
        return self._appraisal

    @property
    def frame(self) -> str:
        """Names what a form's points and floor numbers refer to."""
        return " ".join([self.description.survey, *(floor.grid for floor in self.description.floors)])

    def run_check(self) -> None:
        self.appraisal.check = check_site(self.site, self.folder)

    def floor(self, number: int) -> Floor:
        if number >= len(self.site.floors):
            abort(404)
        return self.site.floors[number]

    def done(self, notice: str, address: str) -> Response:
        """Go on to a page, which says what was done."""
        self._notice = notice
        return redirect(address, 303)

    def take_notice(self) -> str:
        notice, self._notice = self._notice, ""
        return notice


def desk() -> Desk:
    return current_app.extensions["desk"]

"""A site that is being edited. Its files are the only state, so a text editor or a build may change them meanwhile."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from device.site.description import FILE_NAME, parse_description, read_description
from device.site.model import Site
from device.site.store import edit_description, load_site
from device.site.survey import described_fields
from firmware_bridge.errors import InputError
from workbench.editor.retyping import Change, retyped

MOST_UNDONE = 50


class OpenSite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.site: Site = load_site(folder)
        self.description = read_description(folder / FILE_NAME)
        self._history: list[tuple[str, str, str]] = []  # what was done, and the text before and after

    @property
    def last_change(self) -> str:
        return self._history[-1][0] if self._history else ""

    def refresh(self) -> None:
        """`site` becomes a new object when, and only when, site.toml says something new."""
        if (now := read_description(self.folder / FILE_NAME)) == self.description:
            return
        if now.survey == self.description.survey:
            self.site = replace(self.site, **described_fields(self.folder / now.survey, now))
        else:
            self.site = load_site(self.folder)
        self.description = now

    def change(self, what: str, changes: Sequence[Change], name: str | None = None) -> None:
        """The changes were worked out from `description`."""

        def edit(text: str) -> str:
            if parse_description(text, self.folder / FILE_NAME) != self.description:
                raise InputError(f"{FILE_NAME} was changed elsewhere at the same moment; try again")
            return retyped(text, self.description, changes, name)

        before, after = self._edit(edit)
        if before != after:
            self._history = [*self._history[1 - MOST_UNDONE :], (what, before, after)]

    def undo(self) -> str:
        if not self._history:
            raise InputError("there is nothing to undo")
        what, before, after = self._history[-1]

        def restore(text: str) -> str:
            if text != after:
                self._history.clear()
                raise InputError(f"{FILE_NAME} has been changed elsewhere since, and undoing would lose that")
            return before

        self._edit(restore)
        self._history.pop()
        return what

    def _edit(self, edit: Callable[[str], str]) -> tuple[str, str]:
        texts = edit_description(self.folder, edit)
        self.refresh()
        return texts

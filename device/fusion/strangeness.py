"""Noticing that the building is not the site's."""

from device.fusion.rivals import is_another_view
from device.odometry.motion import Motion
from firmware_bridge.readings import SECOND_NS

STRANGE_VIEWS, STRANGE_NS = 12, 20 * SECOND_NS  # about one look all round
ONCE_KNOWN_VIEWS = 80  # a mapped building has rooms that were not surveyed


class Strangeness:
    def __init__(self) -> None:
        self.is_unmapped = False
        self._view: Motion | None = None
        self._views, self._enough = 0, STRANGE_VIEWS
        self._since_ns: int | None = None

    def add(self, motion: Motion, has_fix: bool, is_sure: bool) -> bool:
        """The outcome of a search with a working camera. True when it first shows the building to be unmapped."""
        was_unmapped = self.is_unmapped
        if is_sure:
            self.is_unmapped, self._views, self._enough = False, 0, ONCE_KNOWN_VIEWS
            return False
        self._since_ns = motion.t_ns if self._since_ns is None else self._since_ns
        if is_another_view(motion, self._view):
            self._view, self._views = motion, max(self._views + (-1 if has_fix else 1), 0)
        self.is_unmapped |= self._views >= self._enough and motion.t_ns - self._since_ns > STRANGE_NS
        return self.is_unmapped and not was_unmapped

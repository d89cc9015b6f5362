"""The battery, heat and the disk: each is spoken once as it gets worse, and again only after it has been better."""

from device.cues.cue import Cue
from device.cues.table import make_cue
from firmware_bridge.readings import SECOND_NS, Charge, Vitals

PERCENT_STEP = 5
LOW_PERCENTS = (20, 10, 5)
RECHARGED_PERCENT = 30
# A gauge that has just been powered can read 0% of a full cell, so the voltage must agree, and for a while.
EMPTY_SHARE, EMPTY_VOLTS, EMPTY_NS = 0.02, 3.3, 10 * SECOND_NS
HOT_C, COOLED_C = 80.0, 72.0  # a Raspberry Pi slows itself from 80
FULL_DISK_BYTES = 100_000_000


class Upkeep:
    def __init__(self) -> None:
        self._percent: int | None = None
        self._told_percent = 100
        self._not_empty_ns: int | None = None
        self._is_hot = self._is_full = False

    def battery(self, now_ns: int) -> list[Cue]:
        return [] if self._percent is None else [make_cue("battery", now_ns, percent=self._percent)]

    def charge(self, charge: Charge, now_ns: int) -> list[Cue]:
        self._percent = percent = PERCENT_STEP * round(100 * charge.share / PERCENT_STEP)
        if self._not_empty_ns is None or charge.share > EMPTY_SHARE or charge.volts > EMPTY_VOLTS:
            self._not_empty_ns = now_ns
        if now_ns - self._not_empty_ns > EMPTY_NS:
            self._not_empty_ns = now_ns
            return [make_cue("battery_empty", now_ns)]
        if percent >= RECHARGED_PERCENT:
            self._told_percent = 100
        level = min((low for low in LOW_PERCENTS if percent <= low), default=100)
        if level >= self._told_percent:
            return []
        self._told_percent = level
        return [make_cue("battery_low", now_ns, percent=percent)]

    def vitals(self, vitals: Vitals, now_ns: int) -> list[Cue]:
        was_hot, was_full = self._is_hot, self._is_full
        if vitals.temperature_c is not None:
            self._is_hot = vitals.temperature_c >= (COOLED_C if was_hot else HOT_C)
        self._is_full = vitals.free_disk_bytes < FULL_DISK_BYTES * (2 if was_full else 1)
        news = {"hot": self._is_hot > was_hot, "cooled": self._is_hot < was_hot, "disk_full": self._is_full > was_full}
        return [make_cue(kind, now_ns) for kind, is_news in news.items() if is_news]

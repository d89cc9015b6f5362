"""A walk's cues in words."""

from collections.abc import Iterable

from device.cues.cue import Cue
from device.cues.vibration import PATTERN_NAMES


def transcript(cues: Iterable[Cue], start_ns: int = 0) -> str:
    """A line for each cue: its time, its words, and its vibration in brackets."""
    lines = []
    for cue in cues:
        buzz = f"[buzz: {vibration_name(cue)}]" if cue.vibration else ""
        # A place's name must not drive the terminal, or start a line of its own.
        words = "".join(letter if letter.isprintable() else " " for letter in cue.text)
        lines.append("  ".join(filter(None, (f"{clock(cue.t_ns - start_ns):>7}", words, buzz))))
    return "\n".join(lines)


def vibration_name(cue: Cue) -> str:
    """An old log may hold a pattern that has since been changed; its motors then stand for it."""
    return PATTERN_NAMES.get(cue.vibration, ", ".join(pulse.motor for pulse in cue.vibration))


def clock(elapsed_ns: int) -> str:
    minutes, tenths = divmod(max(0, round(elapsed_ns / 1e8)), 600)
    return f"{minutes}:{tenths / 10:04.1f}"

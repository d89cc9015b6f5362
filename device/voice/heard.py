"""What goes into the recogniser, and what comes out."""

from dataclasses import dataclass

RATE_HZ = 16_000
SHORTEST_PRESS_S, LONGEST_PRESS_S = 0.2, 30


@dataclass(frozen=True, slots=True)
class Heard:
    intent: str | None = None  # "go", "nearest", "find", "unknown_place", a key of COMMANDS, or None for no command
    place: str | None = None  # with "go": the name exactly as the site has it; with "nearest" or "find": the kind
    choices: tuple[str, ...] = ()  # with "unknown_place": the places that share the name that was said


NOTHING = Heard()
UNKNOWN_PLACE = Heard("unknown_place")

"""What a survey adds to a log."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Named:
    """The technician named the spot where they stood at this time. A later one of the same stamp replaces it."""

    t_ns: int
    name: str  # empty when it was taken back

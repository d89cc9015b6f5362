"""A walk's figures as a person would read them: distance_m = 31.234 becomes Distance, 31.2 m."""

from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

UNITS = {"_m_s": "m/s", "_m": "m", "_s": "s", "_per_min": "a minute", "_deg": "degrees"}  # the first that fits
# For keys that do not read well as they are.
LABELS = {
    "spl": "Success weighted by path length",
    "position_error_median_m": "Position error, median",
    "position_error_p95_m": "Position error, 95th percentile",
    "position_error_max_m": "Position error, worst",
    "map_error_rms_m": "Map against the building, RMS",
    "first_fix_median_s": "Until the position was sure, median",
    "quick_fix_share": "Starts that were sure within 2 s",
    "misplaced_turns": "Turns given from over 1 m wrong",
    "room_ff1": "Room, frame F1",
    "room_asf1": "Room, segment F1",
    "speech_share": "Time spent speaking",
    "engine_cpu_share": "Engine's share of a core",
    "pace_m_s": "Walker's pace",
    "reaction_s": "Walker's reaction time",
    "fixes": "Camera fixes",
    "sure_share": "Time sure of the position",
    "has_images": "Log has images",
    "same_as_recorded": "Cues as recorded",
}


def labelled(figures: Mapping[str, object]) -> list[tuple[str, str]]:
    """Lists and tables are left out."""
    rows = []
    for key, value in figures.items():
        suffix = next((suffix for suffix in UNITS if key.endswith(suffix)), "")
        if isinstance(value, bool | np.bool_):
            text = "yes" if value else "no"
        elif isinstance(value, Real) and key.endswith(("_rate", "_share")):
            text = f"{float(value):.0%}"
        elif isinstance(value, Real):
            text = f"{_number(value)} {UNITS.get(suffix, '')}".strip()
        elif value is None or isinstance(value, str):
            text = "not measured" if value is None else value
        else:
            continue
        rows.append((LABELS.get(key) or key.removesuffix(suffix).replace("_", " ").capitalize(), text))
    return rows


def _number(value: Real) -> str:
    size = abs(float(value))
    decimals = 0 if isinstance(value, Integral) or size >= 100 or not size else 1 if size >= 10 else 2
    return f"{float(value):,.{decimals}f}"

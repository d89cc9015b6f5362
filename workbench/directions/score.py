"""Scoring directions by where they end. They are model-written, from the facts of routes.py alone."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
import numpy as np

from device.directions.follower import Follower
from device.directions.way import Refusal
from workbench.directions.routes import Route, make_routes

GOAL_M = 3.0


class _Written(msgspec.Struct):
    id: str
    text: str


def told_routes(part: str) -> list[tuple[Route, str]]:
    """`part` is "dev" or "test"."""
    lines = Path(__file__).with_name(f"{part}.jsonl").read_bytes()
    texts = {each.id: each.text for each in msgspec.json.Decoder(_Written).decode_lines(lines)}
    return [(route, texts[route.id]) for route in make_routes(part)]


def outcomes(told: Iterable[tuple[Route, str | list[str]]], follower_in: Callable[[int], Follower]) -> Counter[str]:
    """How many are "right", how many "wrong", and how many are refused for each reason."""
    counts = Counter[str]()
    for route, words in told:
        text, *others = [words] if isinstance(words, str) else words  # or several transcripts
        found = follower_in(route.building).follow(text, np.array(route.start[:2]), route.start[2], others)
        if isinstance(found, Refusal):
            counts[found.reason] += 1
        else:
            counts["right" if math.dist(found.end, route.goal) <= GOAL_M else "wrong"] += 1
    return counts

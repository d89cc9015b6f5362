"""Laying a path on a plan through its pins. Points are complex numbers, x + iy, in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complexfloating]

STIFFNESSES_M = (1e4, 20.0, 8.0, 3.0)  # how far a pin's pull reaches; the first leaves the path's shape as it is
FEWEST_PINS = 5
WRONG_PIN_M = 1.0
LEAST_SPREAD_M = 1.0
MOST_STRETCH = 1.35  # of the local scale, either way


@dataclass(frozen=True, slots=True)
class Warp:
    """At each point, the similarity that best fits the pins nearby. It takes out a reconstruction's slow drift."""

    sources: Points
    targets: Points
    stiffness_m: float

    def at(self, points: Points) -> tuple[Points, Points]:
        """Where each point goes, and the turn and scale there."""
        weights = 1 / (np.abs(points[:, None] - self.sources) ** 2 + self.stiffness_m**2) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        ours, theirs = weights @ self.sources, weights @ self.targets
        spokes, their_spokes = self.sources - ours[:, None], self.targets - theirs[:, None]
        turns = (weights * spokes.conj() * their_spokes).sum(axis=1) / (
            (weights * np.abs(spokes) ** 2).sum(axis=1) + 1e-12
        )
        return theirs + turns * (points - ours), turns

    def without(self, pin: int) -> "Warp":
        return Warp(np.delete(self.sources, pin), np.delete(self.targets, pin), self.stiffness_m)

    def errors_m(self) -> NDArray[np.float64]:
        """How far each pin is from where the others put it."""
        guesses = [self.without(pin).at(self.sources[pin : pin + 1])[0][0] for pin in range(len(self.sources))]
        return np.abs(guesses - self.targets)

    @property
    def error_m(self) -> float:
        return float(np.sqrt(np.mean(self.errors_m() ** 2)))


def scale_between(sources: Points, targets: Points) -> float:
    """Robust to a wrong pin, and to a mirror image."""
    ours, theirs = (np.abs(points[:, None] - points) for points in (sources, targets))
    far = ours >= max(np.median(ours), 1e-9)
    return float(np.median(theirs[far] / ours[far])) if far.any() else 0.0


def fit_warp(sources: Points, targets: Points) -> tuple[Warp, list[int]]:
    """The warp, and the pins that were left out of it because the rest agree much better without them."""
    warp, pins, wrong = _stiffest(sources, targets), list(range(len(sources))), list[int]()
    while len(pins) >= FEWEST_PINS and len(wrong) < len(sources) // 4:
        fewer = [_stiffest(np.delete(warp.sources, n), np.delete(warp.targets, n)) for n in range(len(pins))]
        worst = int(np.argmin([one.error_m for one in fewer]))
        apart_m = abs(fewer[worst].at(warp.sources[worst : worst + 1])[0][0] - warp.targets[worst])
        if apart_m < max(WRONG_PIN_M, 4 * fewer[worst].error_m):
            break
        warp = fewer[worst]
        wrong.append(pins.pop(worst))
    return warp, wrong


def is_mirrored(warp: Warp) -> bool:
    error_m = warp.error_m
    return error_m > WRONG_PIN_M / 2 and 2 * _stiffest(warp.sources.conj(), warp.targets).error_m < error_m


def _stiffest(sources: Points, targets: Points) -> Warp:
    """A supple warp also follows the pins' own errors, so it has to predict them clearly better."""
    warps = [Warp(sources, targets, stiffness_m) for stiffness_m in STIFFNESSES_M]
    errors_m = [warp.error_m for warp in warps]
    return next(warp for warp, error_m in zip(warps, errors_m, strict=True) if error_m <= 1.15 * min(errors_m) + 0.02)

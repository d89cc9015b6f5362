"""From each frame's chances to a steady room, after Furnari, Battiato and Farinella.

Unknown places are rejected by how much the labels vary in a window, and a hidden Markov model smooths the rest. Its
states are the rooms and, last, none of them. `chances` has one value for each room, and sums to 1 at most.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from device.geometry import Array

WINDOW = 3  # frames, which come once or twice a second
LEAVING = 0.03  # the chance, at each frame, of a move to another state
MISLEADING = 0.01  # the share of frames that say nothing true, so that no one frame can decide
SURE = 0.8


class RoomFilter:
    """The live form, which knows only the past."""

    def __init__(self, rooms: int) -> None:
        self._labels: deque[int] = deque(maxlen=WINDOW)
        self._belief, self._moves = np.eye(rooms + 1)[-1], _moves(rooms + 1)

    def add(self, chances: Array) -> None:
        self._labels.append(int(chances.argmax()))
        belief = self._belief @ self._moves * _evidence(chances, self._labels)
        self._belief = belief / belief.sum()

    @property
    def room(self) -> int | None:
        """None unless it is sure of one."""
        return int(self._belief.argmax()) if self._belief[:-1].max() >= SURE else None


def likeliest_rooms(frames: Array) -> list[int | None]:
    """Viterbi's path through a whole recording, which has a row of chances for each frame."""
    labels, rooms = frames.argmax(axis=1).tolist(), frames.shape[1]
    moves, best, earlier = np.log(_moves(rooms + 1)), np.zeros(rooms + 1), []
    for index, chances in enumerate(frames):
        reached = best[:, None] + moves
        earlier.append(reached.argmax(axis=0))
        window = labels[max(0, index - WINDOW // 2) : index + WINDOW // 2 + 1]
        best = reached.max(axis=0) + np.log(_evidence(chances, window))
    path = [int(best.argmax())]
    for came_from in earlier[:0:-1]:
        path.append(int(came_from[path[-1]]))
    return [state if state < rooms else None for state in reversed(path)]


def _evidence(chances: Array, labels: Sequence[int]) -> Array:
    """In an unknown place the classifier cannot settle, so the share of labels that dissent goes to the last state."""
    known = chances * np.bincount(labels).max() / len(labels)
    return np.append(known, 1 - known.sum()) + MISLEADING


def _moves(states: int) -> Array:
    return np.where(np.eye(states), 1 - LEAVING, LEAVING / (states - 1))

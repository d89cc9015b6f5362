"""The shape that every driver has.

The constructor opens the part and proves that it answers. A sensor's `read()` blocks for about `PATIENCE_S` at most
and gives a list of readings; an output's `play()` blocks until it is done or cut short, and its `check()` proves that
it is still there. Any failure is a `HardwareError`, after which the owner closes the driver and makes a new one.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, Self

Part = Literal["camera", "foot sensor", "motion sensor", "vibration", "battery", "buttons", "sound", "microphone"]

# Waits that many seconds, or returns something true as soon as playing should stop: `Event.wait`, `Connection.poll`.
Wait = Callable[[float], object]

PATIENCE_S = 0.5  # short enough that the wearer hears of a fault within a second


class HardwareError(Exception):
    """A part is missing or has failed. `part` is its name as the wearer hears it."""

    def __init__(self, part: Part, problem: str, remedy: str) -> None:
        super().__init__(part, problem, remedy)  # all three, so that it crosses processes
        self.part, self.problem, self.remedy = part, problem, remedy

    def __str__(self) -> str:
        return f"{self.part}: {self.problem}; {self.remedy}"


class Driver(ABC):
    @abstractmethod
    def close(self) -> None:
        """Let go of the part, even if it has failed or gone."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _opening(self) -> Iterator[None]:
        """Around the rest of a constructor, so that a failed one does not keep the part from the next."""
        try:
            yield
        except BaseException:
            self.close()
            raise


@contextmanager
def blaming(part: Part, remedy: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turn the system's errors, and a library's own `kinds`, into a HardwareError."""
    failures: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except PermissionError as error:
        raise HardwareError(part, str(error), "run `make install`, which gives the service access") from error
    except failures as error:
        raise HardwareError(part, " ".join(str(error).split()), remedy) from error


def uninterrupted(seconds: float) -> None:
    time.sleep(seconds)

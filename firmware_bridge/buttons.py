"""Three push buttons, each between a GPIO line and ground. Calls are from libgpiod's Python bindings, version 2."""

from datetime import timedelta
from pathlib import Path

import gpiod
from gpiod.line import Bias, Clock, Direction, Edge

from firmware_bridge.driver import Driver, HardwareError, blaming
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import ButtonChange

DEVICES = Path("/dev")
DEBOUNCE = timedelta(milliseconds=15)
WAIT_S = 0.1  # short, so that the owner can time a long press
REMEDY = "set button_lines to three free lines of one chip, as `gpioinfo` names them"


class Buttons(Driver):
    def __init__(self, hardware: Hardware) -> None:
        wiring = gpiod.LineSettings(
            direction=Direction.INPUT,
            edge_detection=Edge.BOTH,
            bias=Bias.PULL_UP,
            active_low=True,
            debounce_period=DEBOUNCE,
            event_clock=Clock.MONOTONIC,
        )
        with blaming("buttons", REMEDY):
            path, self._offsets = _find_lines(hardware.button_lines)
            self._lines = gpiod.request_lines(path, consumer="handrail", config={self._offsets: wiring})

    def read(self) -> list[ButtonChange]:
        """Empty if nothing has changed for a tenth of a second."""
        with blaming("buttons", REMEDY):
            events = self._lines.read_edge_events() if self._lines.wait_edge_events(WAIT_S) else []
        pressed = gpiod.EdgeEvent.Type.RISING_EDGE  # of the logical value, which is inverted
        return [
            ButtonChange(event.timestamp_ns, self._offsets.index(event.line_offset), event.event_type == pressed)
            for event in events
        ]

    def held(self) -> list[bool]:
        with blaming("buttons", REMEDY):
            return [value == gpiod.line.Value.ACTIVE for value in self._lines.get_values(self._offsets)]

    def close(self) -> None:
        if self._lines:
            self._lines.release()


def _find_lines(names: tuple[str, ...]) -> tuple[str, tuple[int, ...]]:
    """By name, because the header's chip has had different numbers on different boards and kernels."""
    for path in sorted(map(str, DEVICES.glob("gpiochip*"))):
        with gpiod.Chip(path) as chip:
            try:
                return path, tuple(chip.line_offset_from_id(name) for name in names)
            except (FileNotFoundError, ValueError):  # no such name; no such number
                continue
    raise HardwareError("buttons", f"no GPIO chip has the lines {', '.join(names)}", REMEDY)

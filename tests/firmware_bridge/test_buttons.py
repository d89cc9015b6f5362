"""The real gpiod package over a stand-in for its C extension, since no GPIO chip is at hand."""

import errno
import os

import gpiod
import pytest

from firmware_bridge import buttons as driver
from firmware_bridge.driver import HardwareError
from firmware_bridge.hardware import Hardware
from firmware_bridge.readings import ButtonChange

HEADER = {"GPIO17": 17, "GPIO22": 22, "GPIO27": 27}


class Kernel:
    """Both the chip and the request."""

    chip_name, num_lines, offsets = "gpiochip4", 3, (17, 27, 22)

    def __init__(self):
        self.fd, self._wake = os.pipe()
        self.events, self.taken, self.path = [], False, ""

    def __call__(self, path):
        self.path = path
        return self

    def change(self, t_ns, line, pressed):
        self.events.append(gpiod.EdgeEvent(1 if pressed else 2, t_ns, HEADER[line], 0, 0))
        os.write(self._wake, b".")

    def get_info(self):
        return gpiod.ChipInfo(self.chip_name, "pinctrl-rp1", 54)

    def line_offset_from_id(self, name):
        if not self.path.endswith("4") or name not in HEADER:
            raise OSError(errno.ENOENT, "No such file or directory")
        return HEADER[name]

    def get_line_name(self, offset):
        return f"GPIO{offset}"

    def request_lines(self, *_):
        if self.taken:
            raise OSError(errno.EBUSY, "Device or resource busy")
        self.taken = True
        return self

    def read_edge_events(self, _):
        os.read(self.fd, 100)
        events, self.events = self.events, []
        return events

    def get_values(self, offsets, values):
        values[:] = [gpiod.line.Value(offset == 27) for offset in offsets]

    def release(self):
        self.taken = False

    def close(self):
        pass


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    for name in ("gpiochip0", "gpiochip4"):
        (tmp_path / name).touch()
    monkeypatch.setattr(driver, "DEVICES", tmp_path)
    monkeypatch.setattr(gpiod._ext, "Chip", kernel := Kernel())
    return kernel


def test_presses_come_with_the_kernels_stamps(kernel):
    with driver.Buttons(Hardware()) as buttons:
        assert buttons.read() == []
        kernel.change(5, "GPIO22", True)
        kernel.change(9, "GPIO17", False)
        assert buttons.read() == [ButtonChange(5, 2, True), ButtonChange(9, 0, False)]
        assert buttons.held() == [False, True, False]
        with pytest.raises(HardwareError, match="busy"):
            driver.Buttons(Hardware())
    assert not kernel.taken


def test_unknown_lines_are_named(kernel):
    with pytest.raises(HardwareError, match=r"PR\.04.*gpioinfo"):
        driver.Buttons(Hardware(button_lines=("PR.04", "GPIO17", "GPIO22")))

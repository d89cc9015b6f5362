"""Finding the pod's serial port, and having it to ourselves. Calls are from pyserial's serialposix.py."""

import errno
import termios
from contextlib import suppress
from pathlib import Path

import serial

from firmware_bridge.driver import HardwareError, blaming
from firmware_bridge.pod.protocol import BAUD

STABLE_NAMES = Path("/dev/serial/by-id")  # ttyUSB0 may come back as ttyUSB1
CHECK_CABLE = "check the pod's USB cable"


def find_port(named: str) -> str:
    if named:
        if not Path(named).exists():
            raise HardwareError("foot sensor", f"there is no {named}", CHECK_CABLE)
        return named
    ports = sorted(map(str, STABLE_NAMES.glob("*")))
    if not ports:
        raise HardwareError("foot sensor", "no USB serial port was found", CHECK_CABLE)
    if len(ports) > 1:
        remedy = "unplug the others, or name the pod's (pod_port in the settings, --port to flash)"
        raise HardwareError("foot sensor", f"there are several serial ports ({', '.join(ports)})", remedy)
    return ports[0]


def open_port(name: str) -> serial.Serial:
    """Its reads never block."""
    with blaming("foot sensor", CHECK_CABLE, termios.error):
        try:
            port = serial.Serial(name, BAUD, timeout=0, exclusive=True)
        except serial.SerialException as error:
            if error.errno in (errno.EAGAIN, errno.EBUSY):
                remedy = "stop it first (`systemctl stop handraild` stops the service)"
                raise HardwareError("foot sensor", f"another program has {name}", remedy) from error
            if error.errno == errno.EACCES:
                raise HardwareError("foot sensor", f"{name} is forbidden", "join the group dialout") from error
            raise
        # Hanging up would reset the board at the next opening, which costs a second or two in its bootloader.
        modes = termios.tcgetattr(port)
        modes[2] &= ~termios.HUPCL
        termios.tcsetattr(port, termios.TCSANOW, modes)
    with suppress(ValueError, NotImplementedError):  # only FTDI adapters have this: they hold bytes for 16 ms otherwise
        port.set_low_latency_mode(True)
    return port

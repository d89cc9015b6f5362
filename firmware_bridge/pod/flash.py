"""Building the pod's firmware, uploading it, and proving that it runs.

Compiler flags and upload speeds are from the Arduino AVR core's platform.txt and boards.txt.
"""

import shutil
import subprocess
from pathlib import Path

from firmware_bridge.driver import HardwareError
from firmware_bridge.errors import InputError
from firmware_bridge.pod.port import open_port

SOURCE = Path(__file__).parent / "firmware/pod.cpp"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
PROCESSOR = "atmega328p"
BOOTLOADER_BAUDS = (115_200, 57_600)  # Optiboot; the old Nano's and the Pro Mini's
TOOL_TIMEOUT_S = 60
INSTALL = "run `make flash`, or `apt-get install gcc-avr avr-libc arduino-core-avr avrdude`"


def build(folder: Path, clock_mhz: int = 16) -> Path:
    """Compile in `folder`, and give the Intel HEX file."""
    if not ARDUINO.is_dir():
        raise InputError(f"the Arduino AVR core is not installed; {INSTALL}")
    core, wire = ARDUINO / "cores/arduino", ARDUINO / "libraries/Wire/src"
    flags = [f"-mmcu={PROCESSOR}", f"-DF_CPU={clock_mhz}000000L", "-DARDUINO=10807", "-Os", "-flto"]
    flags += ["-DDECIMAL_DIG=__DECIMAL_DIG__", "-ffunction-sections", "-fdata-sections"]
    flags += [f"-I{path}" for path in (core, wire, ARDUINO / "variants/standard")]
    c_files = [core / "wiring.c", core / "wiring_digital.c", core / "hooks.c", wire / "utility/twi.c"]
    cpp_files = [
        core / f"{name}.cpp" for name in ("main", "abi", "Print", "WMath", "HardwareSerial", "HardwareSerial0")
    ]
    cpp = ["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics", *cpp_files, wire / "Wire.cpp", SOURCE]
    objects = [f"{path.stem}.o" for path in c_files]
    for command in (
        ["avr-gcc", *flags, "-c", *c_files],
        ["avr-gcc", *flags, *cpp, *objects, "-Wl,--gc-sections", "-o", "pod.elf"],
        ["avr-objcopy", "-O", "ihex", "-R", ".eeprom", "pod.elf", "pod.hex"],
    ):
        if failure := _run(command, folder):
            raise InputError(f"the pod's firmware did not compile ({failure}); {INSTALL}")
    return folder / "pod.hex"


def upload(firmware: Path, port: str) -> None:
    """avrdude reads the flash back and compares it."""
    open_port(port).close()  # refuses if the service is reading the pod
    failures = []
    for baud in BOOTLOADER_BAUDS:
        options = ["-qq", "-p", PROCESSOR, "-c", "arduino", "-x", "attempts=3", "-b", str(baud), "-D"]
        failure = _run(
            ["avrdude", *options, "-P", Path(port).absolute(), f"-Uflash:w:{firmware.name}:i"], firmware.parent
        )
        if not failure:
            return
        failures.append(failure)
    remedy = "check that it is an ATmega328P board with a bootloader, on a cable that carries data"
    raise HardwareError("foot sensor", f"the upload to {port} failed ({failures[0]})", remedy)


def _run(command: list, folder: Path) -> str:
    """Empty if it worked, or else the line that says why not."""
    if not shutil.which(command[0]):
        raise InputError(f"{command[0]} is not installed; {INSTALL}")
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TOOL_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not finish"
    errors = [line.strip() for line in done.stderr.splitlines() if "error" in line.lower()]
    return "" if done.returncode == 0 else (errors or [f"{command[0]} gave status {done.returncode}"])[0]

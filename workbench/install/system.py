"""Putting Handrail on a device. It runs before anything is installed, so it needs only Python 3.10's own library.

The program has two slots. An upgrade fills the spare one and switches to it last, so a failure leaves the old one.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge.files import replace_file

SOURCE = Path(__file__).resolve().parents[2]
USER, UNIT = "handrail", "handraild.service"
PROGRAM, STATE = Path("opt/handrail"), Path("var/lib/handrail")
KERNELS = "cache/numba"
FILES = {
    UNIT: f"etc/systemd/system/{UNIT}",
    "70-handrail.rules": "etc/udev/rules.d/70-handrail.rules",
    "sysusers.conf": "etc/sysusers.d/handrail.conf",
    "modules.conf": "etc/modules-load.d/handrail.conf",
    "watchdog.conf": "etc/systemd/system.conf.d/handrail.conf",
}
BOOT_CONFIG = "boot/firmware/config.txt"  # only a Raspberry Pi has it
BOOT_LINES = ("dtparam=i2c_arm=on,i2c_arm_baudrate=400000", "usb_max_current_enable=1")


def install(root: Path, site: Path | None, vosk: str | None) -> str:
    """Gives what the technician should do next. Under any `root` but /, the running system is left alone."""
    is_live = root == Path("/")
    if is_live and os.geteuid():
        raise InputError("installing needs root; run `make install`, which asks for it")
    if not (SOURCE / "systemd" / UNIT).is_file():
        raise InputError("installing needs Handrail's source; run `make install` in a clone")
    if site and not (site / "site.toml").is_file():
        raise InputError(f"{site} is not a site, as it has no site.toml; make one with `make site`")
    os.umask(0o022)
    python = _system_packages() if is_live else sys.executable
    slot = spare_slot(root)
    _fill(slot, python)
    must_reboot, handrail, state = configure(root), slot / "bin/handrail", root / STATE
    if site:
        _run(handrail, "deploy", site.resolve(), "--to", state)
    print("Fetching the speech models, rendering phrases and compiling", file=sys.stderr)
    if is_live:
        _run("chown", "-R", f"{USER}:", state)
    # Afresh: numba would keep a kernel whose own file is unchanged, with the old version's helpers inside it.
    kernels, fresh = state / KERNELS, state / f"{KERNELS}.new"
    shutil.rmtree(fresh, ignore_errors=True)
    prepare = [handrail, "install", "--prepare", state, *([f"--vosk={vosk}"] if vosk else [])]
    _run(*as_the_service(state, is_live), f"NUMBA_CACHE_DIR={fresh}", *prepare)
    shutil.rmtree(kernels, ignore_errors=True)
    fresh.rename(kernels)
    switch_to(slot, root)
    if not is_live:
        return f"Staged in {root}."
    if not Path("/run/systemd/system").is_dir():  # as in a chroot, where a card's image is being made
        return "Installed. It starts when this system boots; then run `make doctor`."
    for command in ("udevadm control --reload", "udevadm trigger", "systemctl daemon-reload"):
        _run(*command.split())
    _run("systemctl", "restart", "--no-block", UNIT)
    return f"Installed. {'Reboot, so that I2C is on, then run' if must_reboot else 'Now run'} `make doctor`."


def as_the_service(state: Path, changes_user: bool) -> list[str]:
    """What to put before a command, so that it has the rights and caches that the daemon will have."""
    user = ["runuser", "-u", USER, "--"] if changes_user else []
    return [*user, "env", f"--chdir={state}", f"HOME={state}/cache", f"NUMBA_CACHE_DIR={state}/{KERNELS}"]


def in_place_of_the_service(command: str, *words: str) -> int:
    """Run a `handrail` command on the device's parts, which the service has to itself while it runs."""
    if os.geteuid():
        raise InputError(f"pausing the service needs root; run `make {command}`, which asks for it")
    for number in (signal.SIGHUP, signal.SIGTERM):  # a dropped link must not leave the device switched off
        signal.signal(number, lambda *_: sys.exit(1))
    state, handrail = Path("/") / STATE, str(Path(sys.executable).with_name("handrail"))
    activity = subprocess.run(["systemctl", "is-active", UNIT], capture_output=True, text=True).stdout.strip()
    try:
        subprocess.run(["systemctl", "stop", UNIT])
        return subprocess.call([*as_the_service(state, True), handrail, command, f"--state={state}", *words])
    finally:
        if activity in ("active", "activating"):
            subprocess.run(["systemctl", "start", "--no-block", UNIT])


def configure(root: Path) -> bool:
    """Everything but the program. What is in the state folder is kept. True if a reboot is needed."""
    for name, place in FILES.items():
        _write(root / place, (SOURCE / "systemd" / name).read_bytes())
    _run("systemd-sysusers", f"--root={root}", root / FILES["sysusers.conf"])
    for folder in ("sites", "logs", "cache"):
        (root / STATE / folder).mkdir(parents=True, exist_ok=True)
    if not (settings := root / STATE / "settings.toml").exists():
        _write(settings, (SOURCE / "systemd/settings.toml").read_bytes())
    boot = root / BOOT_CONFIG
    lines = "\n".join(("", "[all]", "# Handrail", *BOOT_LINES, "")).encode()
    if must_reboot := boot.exists() and lines not in boot.read_bytes():
        _write(boot, boot.read_bytes() + lines)
    return must_reboot


def spare_slot(root: Path) -> Path:
    return root / PROGRAM / ("b" if (root / PROGRAM / "current").resolve().name == "a" else "a")


def switch_to(slot: Path, root: Path) -> None:
    os.sync()  # the slot must be whole on the disk before anything points to it
    _link(slot.parent / "current", Path(slot.name))
    _link(root / "usr/local/bin/handrail", Path("/") / PROGRAM / "current/bin/handrail")
    _run("systemctl", f"--root={root}", "--quiet", "enable", UNIT)


def _system_packages() -> str:
    """Gives a Python that is new enough: JetPack 6 comes with 3.10."""
    _run(SOURCE / "packages/install", SOURCE / "packages/device.txt")
    python = "python3" if sys.version_info >= (3, 11) else "python3.11"
    _run(SOURCE / "packages/install", "-", typed=f"{python}-venv")
    return f"/usr/bin/{python}"


def _fill(slot: Path, python: str) -> None:
    print(f"Installing the program in {slot}", file=sys.stderr)
    _run(python, "-m", "venv", "--clear", slot)
    pip = (slot / "bin/pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary", "--use-pep517")
    _run(*pip, f"{SOURCE}[oak,vosk]")
    realsense = ("--only-binary=:all:", f"--find-links={slot.parent / 'wheels'}", "pyrealsense2")
    if subprocess.run([*pip, *realsense], capture_output=True).returncode:
        print("There is no RealSense library for this Python; see docs/hardware.md if you need it", file=sys.stderr)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, content)


def _link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (unfinished := path.with_name(f"{path.name}.new")).unlink(missing_ok=True)
    unfinished.symlink_to(target)
    unfinished.replace(path)


def _run(*command: object, typed: str = "") -> None:
    words = list(map(str, command))
    if subprocess.run(words, input=typed.encode(), stdout=2).returncode:
        raise InputError(f"`{' '.join(words)}` failed; mend what it says above, and run `make install` again")

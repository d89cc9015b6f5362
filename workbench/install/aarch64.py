"""A smoke run on an emulated aarch64 board: `python -m workbench.install.aarch64 FOLDER`.

It shows that the base dependencies alone have wheels that load there, and that LiteRT, ONNX Runtime, OpenCV and numba
give right answers. Emulated compiling is slow, so only the hazard stage's kernels run: the installer checks the rest on
the board itself. It says nothing about speed. The folder keeps the Debian root between runs.
"""

import compileall
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import numpy as np
from numpy.typing import NDArray

from device.daemon.rehearsal import FRAME_NS, FRAMES, ROOM_M, colour_at, depth_at, pose_at
from device.hazards.detector import HazardDetector
from device.locate.backbone import Backbone
from device.output.voice import Voice, fetch_voice
from device.settings import Settings
from device.threads import ONE_THREAD

SOURCE = Path(__file__).resolve().parents[2]
DEBIAN, PYTHON = "bookworm", "3.11"  # as in Raspberry Pi OS
# LiteRT and ONNX Runtime crash unless they find an Arm processor's description.
PROCESSOR = (
    "processor\t: {}\nBogoMIPS\t: 108.00\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n"
    "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"
)


def emulate(root: Path) -> int:
    if not (root / "proc/cpuinfo").is_file() or (root / "proc").is_symlink():
        _unpack_debian(root)
    target = ("--python-platform", "aarch64-manylinux_2_36", "--python-version", PYTHON, "--target", root / "opt/site")
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "pip", "install", "--quiet", *target, "-r", SOURCE / "pyproject.toml"], check=True)
    for folder in ("opt/site", f"usr/lib/python{PYTHON}"):  # here, that is many times quicker
        compileall.compile_dir(root / folder, quiet=2, rx=re.compile("/tests?/"))
    shutil.rmtree(kernels := root / "var/cache/numba", ignore_errors=True)  # they may hold stale helpers
    environment = {
        "PYTHONPATH": f"{SOURCE}:{root}/opt/site",
        "PYTHONDONTWRITEBYTECODE": "1",
        "NUMBA_CACHE_DIR": str(kernels),
        "HANDRAIL_VOICE": str(fetch_voice()),
        **ONE_THREAD,
    }
    qemu = ("qemu-aarch64-static", "-cpu", "cortex-a72", "-L", root, root / f"usr/bin/python{PYTHON}")
    command = [*map(str, qemu), "-m", "workbench.install.aarch64"]
    return subprocess.run(command, input=_place_features().tobytes(), env=os.environ | environment).returncode


def _unpack_debian(root: Path) -> None:
    """Downloaded and unpacked only: no package's script is run, so it needs no binfmt."""
    wanted = ",".join(("python3", "libatomic1", "libstdc++6", *(SOURCE / "packages/device.txt").read_text().split()))
    options = ("--download-only", "--arch=arm64", "--variant=minbase", f"--include={wanted}")
    root.mkdir(parents=True, exist_ok=True)
    subprocess.run(["/usr/sbin/debootstrap", *options, DEBIAN, root], check=True)
    for package in (root / "var/cache/apt/archives").glob("*.deb"):
        files = subprocess.run(["dpkg-deb", "--fsys-tarfile", package], check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "--keep-directory-symlink", "-C", root], input=files, check=True)
    if (root / "proc").is_symlink():
        (root / "proc").unlink()
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(map(PROCESSOR.format, range(2))))


def _place_features() -> NDArray[np.float32]:
    return Backbone().features(colour_at(pose_at(0)).decode()).ravel()


def smoke(hosts_features: NDArray[np.float32]) -> None:
    def passed(what: str, is_right: object) -> None:
        if not is_right:
            raise SystemExit(f"FAILED on {platform.machine()}: {what}")
        print(f"ok on {platform.machine()}, after {time.process_time():.0f} CPU s: {what}", flush=True)

    found = (walk_packages([str(SOURCE / package)], f"{package}.") for package in ("firmware_bridge", "device"))
    names = [module.name for modules in found for module in modules if not module.name.endswith(("oak", "realsense"))]
    passed(f"{len(names)} modules import", all(map(import_module, names)))
    likeness = np.corrcoef(_place_features(), hosts_features)[0, 1]
    passed(f"the int8 network agrees with this computer's, to {likeness:.4f}", likeness > 0.98)
    passed("the voice speaks", 0.2 < len((voice := Voice()).speak("Stop.")) / voice.rate_hz < 2)
    detector, pose = HazardDetector(Settings()), pose_at(0)
    for frame in range(FRAMES):
        detector.update(frame * FRAME_NS, depth_at(pose), pose)
    ahead_m = [hazard.distance_m for hazard in detector.hazards(pose[:2, 3], 0)]
    passed("a wall is found within 10 cm", ahead_m and abs(ahead_m[0] - ROOM_M[1, 0]) < 0.1)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(emulate(Path(sys.argv[1]).resolve()))
    smoke(np.frombuffer(sys.stdin.buffer.read(), np.float32))

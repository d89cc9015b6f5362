"""A smoke run on an emulated aarch64 board: `python -m workbench.install.aarch64 FOLDER`.

It shows that the base dependencies alone have wheels that load there, and that the kernels compile and give the right
answers. It says nothing about speed. The folder keeps the Debian root between runs.
"""

import os
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

SOURCE = Path(__file__).resolve().parents[2]
DEBIAN, PYTHON = "bookworm", "3.11"  # as in Raspberry Pi OS
# LiteRT and ONNX Runtime crash unless they find an Arm processor's description.
PROCESSOR = (
    "processor\t: {}\nBogoMIPS\t: 108.00\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n"
    "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"
)


def emulate(root: Path) -> int:
    from device.output.voice import fetch_voice

    if not (root / "proc/cpuinfo").is_file() or (root / "proc").is_symlink():
        _unpack_debian(root)
    target = ("--python-platform", "aarch64-manylinux_2_36", "--python-version", PYTHON, "--target", root / "opt/site")
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "pip", "install", "--quiet", *target, "-r", SOURCE / "pyproject.toml"], check=True)
    environment = {
        "PYTHONPATH": f"{SOURCE}:{root}/opt/site",
        "PYTHONPYCACHEPREFIX": f"{root}/var/cache/python",
        "NUMBA_CACHE_DIR": f"{root}/var/cache/numba",
        "HANDRAIL_VOICE": str(fetch_voice()),
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"),
    }
    qemu = ("qemu-aarch64-static", "-cpu", "cortex-a72", "-L", root, root / f"usr/bin/python{PYTHON}")
    return subprocess.run([*qemu, "-m", "workbench.install.aarch64"], env=os.environ | environment).returncode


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


def smoke() -> None:
    import numpy as np

    from device.daemon.rehearsal import pose_at, rehearse_engine, rehearse_locator
    from device.geometry import separation
    from device.output.voice import Voice
    from device.settings import Settings
    from device.voice.recogniser import Recogniser
    from firmware_bridge.audio import MICROPHONE_RATE_HZ, resample
    from workbench.install.prepare import made_up_locator

    def passed(what: str, is_right: object) -> None:
        if not is_right:
            raise SystemExit(f"FAILED on {platform.machine()}: {what}")
        print(f"ok on {platform.machine()}: {what}", flush=True)

    found = (walk_packages([str(SOURCE / package)], f"{package}.") for package in ("firmware_bridge", "device"))
    names = [module.name for modules in found for module in modules if not module.name.endswith(("oak", "realsense"))]
    passed(f"{len(names)} modules import", all(map(import_module, names)))
    passed("the engine runs, and plans round a wall", rehearse_engine(Settings()))
    fixes = rehearse_locator(made_up_locator()).fixes
    passed("a frame is located within 5 cm", fixes and separation(fixes[0].site_from_camera, pose_at(0))[0] < 0.05)
    voice = Voice()
    speech = np.pad(resample(voice.speak("Take me to the kitchen."), voice.rate_hz, MICROPHONE_RATE_HZ), 4000)
    heard = Recogniser(["kitchen", "library"]).hear((speech * 20_000).astype(np.int16))
    passed("it understands its own voice", heard.place == "kitchen")


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(emulate(Path(sys.argv[1]).resolve()))
    smoke()

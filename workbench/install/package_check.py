"""That Handrail works once packaged: `python -m workbench.install.package_check [OPTIONS FOR SIMULATE]`.

A wheel of the working tree, and pip's install of the last commit by its git URL, each get an empty environment and run
a simulated walk and a replay away from the clone.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from workbench.install.system import SOURCE

UV = (sys.executable, "-m", "uv", "--no-python-downloads")
NOT_ON_A_DEVICE = ("workbench", "mapping", "train", "drafts")  # extras
DEVICE_PYTHONS = ("3.11", "3.13")  # of Raspberry Pi OS Bookworm and Trixie


def check(scratch: Path, simulate_options: list[str]) -> None:
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text())
    _run(scratch, *UV, "build", "--wheel", "--out-dir", scratch, SOURCE)
    (wheel,) = scratch.glob("*.whl")
    tracked = _run(SOURCE, "git", "ls-files", *project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"])
    missing = set(tracked.splitlines()) - set(ZipFile(wheel).namelist())
    _expect(f"the wheel, of {wheel.stat().st_size / 1e6:.0f} MB, holds every file of the packages", missing)

    extras, base = project["project"]["optional-dependencies"], _names(project["project"]["dependencies"])
    unwanted = _names([line for extra in NOT_ON_A_DEVICE for line in extras[extra]]) - base
    for version in DEVICE_PYTHONS:
        target = ("--python-platform", "aarch64-manylinux_2_36", "--python-version", version, "--only-binary", ":all:")
        resolved = _run(scratch, *UV, "pip", "compile", *target, SOURCE / "pyproject.toml").splitlines()
        _expect(f"the base resolves for aarch64 and Python {version}, with no extra's", _names(resolved) & unwanted)

    _run(scratch, *UV, "venv", "--python", sys.executable, "wheel")
    _run(scratch, *UV, "pip", "install", "--python", "wheel", f"{wheel}[workbench]")
    _walk(scratch, "wheel", simulate_options)
    _check_git_install(scratch, simulate_options, unwanted)


def _check_git_install(scratch: Path, simulate_options: list[str], unwanted: set[str]) -> None:
    """It takes the wheel's walk and site."""
    _run(scratch, sys.executable, "-m", "venv", "git")
    install = ("git/bin/pip", "install", "--no-compile")
    url = "git+" + SOURCE.as_uri().replace("//", "//localhost", 1)  # pip 23 refuses a URL without a host
    _run(scratch, *install, f"handrail @ {url}")
    installed = _run(scratch, "git/bin/pip", "freeze").splitlines()
    _expect("a base install has no simulator, mapping or training package", _names(installed) & unwanted)
    _run(scratch, "git/bin/handrail", "replay", "wheel-walk/walk-1.mcap", "--part", "0-15")
    _run(scratch, "git/bin/handrail", "bench", "--only", "guide", "--only", "motion")
    _expect("a base install replays, and runs the bench", set())
    _run(scratch, *install, f"handrail[workbench] @ {url}")
    _walk(scratch, "git", [*simulate_options, "--site", "wheel-walk/site"])


def _walk(scratch: Path, environment: str, options: list[str]) -> None:
    handrail, folder = f"{environment}/bin/handrail", f"{environment}-walk"
    walked = json.loads(_run(scratch, handrail, "simulate", *options, "-o", folder, "--json"))
    replayed = json.loads(_run(scratch, handrail, "replay", f"{folder}/walk-1.mcap", "--report", "r.html", "--json"))
    results = {"no arrival": walked["success_rate"], "other cues in replay": replayed["same_as_recorded"]}
    _expect(f"from the {environment} install, a walk arrives and replays", {why for why in results if not results[why]})


def _names(requirements: list[str]) -> set[str]:
    return {name[0].lower().replace("_", "-") for line in requirements if (name := re.match(r"[\w.-]+", line))}


def _expect(what: str, faults: set[str]) -> None:
    if faults:
        raise SystemExit(f"FAILED: {what}: {', '.join(sorted(faults))}")
    print(f"ok: {what}", flush=True)


def _run(folder: Path, *words: object) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run([*map(str, words)], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{done.stderr}FAILED: {' '.join(map(str, words))}")
    return done.stdout


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        check(Path(temporary), sys.argv[1:])

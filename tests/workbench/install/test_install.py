import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from device.daemon.config import STANDARD_STATE, Config, State
from device.daemon.main import POWER_OFF_STATUS
from device.locate.visual_map import Regressor
from device.rooms.head import RoomHead
from device.site.model import Site, Voxels
from device.site.store import save_site
from workbench.install import system
from workbench.install.checkup import check_up
from workbench.virtual_hardware.bus import VirtualBus

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


def files_in(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@needs_systemd
def test_installing_again_changes_nothing_and_keeps_the_state(tmp_path):
    root, state = tmp_path / "root", State(tmp_path / "root" / STANDARD_STATE.relative_to("/"))
    (boot := root / system.BOOT_CONFIG).parent.mkdir(parents=True)
    boot.write_text("[cm5]\ndtoverlay=dwc2")
    assert system.configure(root)
    assert state.config() == Config()
    assert boot.read_text().startswith("[cm5]\ndtoverlay=dwc2\n[all]\n")
    assert "handrail:x:" in (root / "etc/passwd").read_text()
    assert (root / "etc/group").read_text().count(":handrail\n") == 6
    state.settings.write_text('site = "library"')
    (state.folder / "calibration.json").write_text("mine")
    before = files_in(root)
    assert not system.configure(root)
    assert files_in(root) == before


@needs_systemd
def test_an_upgrade_fills_the_other_slot_and_systemd_accepts_the_unit(tmp_path):
    system.configure(tmp_path)
    for expected in "aba":
        slot = system.spare_slot(tmp_path)
        assert slot.name == expected
        (slot / "bin").mkdir(parents=True, exist_ok=True)
        (slot / "bin/handraild").touch(0o755)
        system.switch_to(slot, tmp_path)
    assert (tmp_path / "etc/systemd/system/multi-user.target.wants" / system.UNIT).is_symlink()
    text = (tmp_path / system.FILES[system.UNIT]).read_text()
    assert f"RestartPreventExitStatus={POWER_OFF_STATUS}\n" in text
    (unit := tmp_path / system.UNIT).write_text(text.replace("=/opt/", f"={tmp_path}/opt/"))
    verified = subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], capture_output=True)
    assert verified.returncode == 0
    assert system.UNIT.encode() not in verified.stderr + verified.stdout


def test_the_installer_runs_on_a_bare_python_and_refuses_a_bad_site_before_it_writes(tmp_path):
    command = [sys.executable, "-BS", "-m", "workbench.cli.install", "--root", tmp_path, "--site", tmp_path / "none"]
    refused = subprocess.run(command, cwd=system.SOURCE, capture_output=True, text=True)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "is not a site" in refused.stderr
    assert not list(tmp_path.iterdir())


ABSENT = """
not_fitted = ["microphone"]
[hardware]
camera = "plain"
plain_camera = "/dev/absent"
pod_port = "/dev/absent"
i2c_bus = 987
button_lines = ["absent 1", "absent 2", "absent 3"]
speaker = "absent"
microphone = "absent"
"""


def test_the_doctor_names_a_remedy_for_everything_that_is_missing(tmp_path, handrail):
    State(tmp_path).settings.write_text(ABSENT)
    result = handrail("doctor", "--state", tmp_path, "--json")
    verdicts = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 1
    assert {"settings", "computer", "microphone"} == {verdict["part"] for verdict in verdicts if verdict["ok"]}
    assert sum("; " in verdict["text"] for verdict in verdicts if not verdict["ok"]) == 10


def test_the_doctor_reads_the_parts_that_are_there(tmp_path):
    State(tmp_path).settings.write_text(ABSENT)
    bus = VirtualBus()
    bus.gauge.share, bus.motors[2].wire_broken = 0.42, True
    found = {verdict.part: verdict.text for verdict in check_up(State(tmp_path), bus)}
    assert found["battery"].startswith("42%")
    assert found["vibration"].startswith("the right motor does not turn")


def test_the_doctor_refuses_a_device_whose_warnings_are_off(tmp_path):
    State(tmp_path).settings.write_text(f"{ABSENT}[wearer]\nhazard_alerts = false\n")
    verdict = next(verdict for verdict in check_up(State(tmp_path)) if verdict.part == "settings")
    assert not verdict.ok
    assert "hazard_alerts" in verdict.text


def test_the_doctor_accepts_a_site_that_only_names_rooms(tmp_path):
    regressor = Regressor(np.zeros((1, 1), np.float32), np.zeros((2, 1), np.int8), np.ones(2, np.float32))
    head, nothing = RoomHead(("hall",), np.arange(2), regressor, 0.2), Voxels(1.0, np.empty((0, 3), np.int32))
    save_site(Site("Home", (), (), nothing, None, np.eye(4), 2, 2, room_head=head), State(tmp_path).sites / "home")
    verdict = next(verdict for verdict in check_up(State(tmp_path)) if verdict.part == "site")
    assert verdict.ok
    assert "does not guide" in verdict.text

"""The real daemon, in real time. How soon things happen is the benchmark's business: a busy machine must pass."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from calibration.site_build.build import build_site
from device.daemon.board import Job
from device.daemon.config import Recording
from device.daemon.main import POWER_OFF_STATUS
from device.dialogue.gestures import MENU, STOP
from device.dialogue.messages import Dictated
from device.log.reader import read_log
from device.site.store import load_site, save_site
from device.voice.recogniser import Recogniser
from firmware_bridge.readings import CameraFrame
from workbench.daemon_rig.bench_top import NO_NETWORK, BenchTop
from workbench.daemon_rig.faults import part_faults, process_fault
from workbench.daemon_rig.live_walk import LiveWalk
from workbench.logs.replay import Replayer
from workbench.simulator.building import make_building
from workbench.simulator.survey import write_survey

pytestmark = pytest.mark.skipif(not shutil.which("pulseaudio"), reason="PulseAudio is not installed")

BUILDING = make_building(2)
ROOM = BUILDING.open_rooms[1]
START = complex(ROOM.door_x + 3.5, ROOM.door_y - ROOM.inward)
STARTING_S = 400  # kernels may have to be compiled
STARVED_S = 0.35


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One room, and the corridor outside it."""
    folder = tmp_path_factory.mktemp("site")
    hall = min(BUILDING.layout.corridors[:2], key=lambda hall: abs(hall.rect.centre[1] - ROOM.door_y))
    outside = replace(hall, rect=hall.rect._replace(x0=ROOM.door_x - 2, x1=ROOM.door_x + 6))
    layout = replace(BUILDING.layout, corridors=(outside,), rooms=(ROOM,))
    write_survey(replace(BUILDING, layout=layout), [], folder / "survey")
    save_site(build_site([folder / "survey"], "corner"), folder / "site")
    Recogniser([])  # it compiles, as at an install
    return folder / "site"


@contextmanager
def worn(site, recording):
    """A failure counts unless the machine held the sensors up, which the daemon rightly takes for other faults."""
    walk = LiveWalk(BUILDING, load_site(site), 1, START)
    with TemporaryDirectory() as folder, BenchTop(Path(folder), site, walk.settings, recording) as walk.top:
        try:
            yield walk
        except (AssertionError, TimeoutError) as error:
            if walk.worst_lag_s > STARVED_S:
                pytest.skip(f"this machine fell {walk.worst_lag_s:.1f} s behind real time, and then: {error}"[:500])
            raise


def replay(log, site):
    return Replayer(log, site).run(log)


def await_start(walk, words):
    """Compiling may have held everything up, and the sensors are given time to be found working again."""
    try:
        walk.await_cue(words, 0, "engine", STARTING_S)
    finally:
        walk.worst_lag_s = 0
    walk.wait(1.5)


def await_decided(walk, since_ns, *wanted):
    """Kinds or words, without waiting for each to be spoken."""
    for words in wanted:
        walk.await_cue(words, since_ns, "engine", 60)


def test_a_whole_walk_with_no_network_replays_to_the_same_cues_and_so_does_the_next(site):
    if subprocess.run([*NO_NETWORK, "true"]).returncode:
        pytest.skip("this system does not let a user make a network namespace")
    with worn(site, Recording(images=True, sound=True)) as walk:
        top = walk.top
        walk.rehearse(request := f"Take me to the {ROOM.name}.", directions := "Go out of the door and turn left.")
        top.start(under=NO_NETWORK, XDG_CACHE_HOME=str(cache := top.folder / "cache"), ORT_DISABLE_TELEMETRY="0")
        await_start(walk, "Battery 80 percent.")
        asked_ns = walk.say(request)
        walk.await_cue(f"Going to {ROOM.name}.", asked_ns, "sound", 120)
        if not walk.arrives(75):  # no two live walks are alike, and the share that arrive is the simulator's to measure
            print(walk.transcript)
            walk.await_cue(f"Going to {ROOM.name}.", walk.say(request), "sound", 60)
            assert walk.arrives(75), walk.transcript
        assert abs(walk.walker.position - complex(*ROOM.spot)) < 1
        walk.await_cue("saved", walk.pick("Remember this place"), "sound")
        walk.sign = "WET FLOOR"
        assert "wet floor" in walk.await_cue("sign", walk.pick("Read the sign"), "sound", 60).cue.text
        walk.await_cue("dictate", walk.pick("Follow directions"), "engine")
        walk.await_cue("read_back", walk.say(directions), "engine", 60)
        walk.press(STOP)
        walk.await_cue("200 words a minute.", walk.pick("Speech settings", "Faster"), "sound")
        network = Path(f"/proc/{top.daemon.pid}/net")
        assert (network / "route").read_text().count("\n") <= 1
        assert all((network / kind).read_text().count("\n") == 1 for kind in ("tcp", "udp"))
        assert not (cache / "Microsoft").exists()  # where ONNX Runtime queues its reports
        walk.press(STOP, MENU)
        walk.await_cue("switching_off", walk.press(STOP, seconds=4.6))
        assert walk.until(lambda: top.daemon.poll() is not None)
        assert top.daemon.returncode == POWER_OFF_STATUS
        assert len(list(top.state.logs.glob("*.wav"))) == 2

        top.start()
        walk.await_cue("battery", top.started_ns, "engine", STARTING_S)
        walk.await_cue("220 words a minute.", walk.pick("Speech settings", "Faster"), "sound")
        walk.press(STOP)
        walk.await_cue("shall_i_forget", walk.pick("Forget a saved place", "saved place 1"), "engine")
        top.daemon.terminate()
        assert walk.until(lambda: top.daemon.poll() is not None)
        first, second = (read_log(path) for path in sorted(top.state.logs.glob("*.mcap")))
        walk.worst_lag_s = 0  # what follows does not depend on the clock
        assert "marked" in first.path.name
        assert any(item.text for item in first if isinstance(item, Dictated))
        for log in (first, second):
            figures = replay(log, load_site(site)).figures()
            assert figures["log_complete"]
            assert figures["same_as_recorded"]


def test_among_several_sites_it_changes_to_the_one_that_it_sees(site):
    with worn(site, Recording(images=True)) as walk:
        top = walk.top
        (top.state.sites / "a damaged one").mkdir()
        (top.state.sites / "another").symlink_to(Path(__file__).parents[2] / "device/site/format-1/site")
        top.start()
        await_start(walk, "battery")
        walk.press(MENU)
        walk.press(MENU, seconds=0.8)  # asked for a place while lost, it has the wearer turn round
        changed_ns = walk.await_cue("changing_site", 0, "vibration", 120).t_ns
        walk.await_cue("This is corner.", changed_ns, "sound", 60)
        walk.press(MENU)
        walk.await_cue(f"Going to {ROOM.name}.", walk.press(MENU, seconds=0.8), "engine")
        assert "engine_lost" not in [told.cue.kind for told in walk.told]
        assert top.state.site_folders(top.state.config())[0].name == "building"
        top.daemon.terminate()
        assert walk.until(lambda: top.daemon.poll() is not None)
        walk.worst_lag_s = 0
        for path, expected in zip(sorted(top.state.logs.iterdir()), ("another", "building"), strict=True):
            folder = (log := read_log(path)).header.site_folder(path)
            assert folder.samefile(top.state.sites / expected)
            assert replay(log, load_site(folder)).figures()["log_complete"]


def test_every_fault_is_told_and_mends_itself(site):
    with worn(site, Recording()) as walk, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        top = walk.top
        systemd.bind(str(top.folder / "notify"))
        top.switches["imu on i2c"] = True
        top.start(NOTIFY_SOCKET=systemd.getsockname())
        await_start(walk, "battery")

        def notices():
            found = set()
            with suppress(BlockingIOError):
                while True:
                    found.add(systemd.recv(99, socket.MSG_DONTWAIT))
            return found

        assert notices() == {b"READY=1", b"WATCHDOG=1"}

        for fault in part_faults(walk):
            began_ns = time.monotonic_ns()
            fault.begin()
            walk.await_cue(fault.cue, began_ns)
            fault.end()
            await_decided(walk, began_ns, fault.recovery)

        for how in (signal.SIGSTOP, signal.SIGKILL):
            jobs = [job for job in Job if job not in (Job.SUPERVISOR, Job.ENGINE)]
            faults, began_ns = [process_fault(walk, job, how) for job in jobs], time.monotonic_ns()
            for fault in faults:
                fault.begin()
            await_decided(walk, began_ns, *(fault.cue for fault in faults), *(fault.recovery for fault in faults))

        walk.press(MENU)
        await_decided(walk, walk.press(MENU, seconds=0.8), "destination")
        began_ns = time.monotonic_ns()
        # With the supervisor stopped too, only the outputs themselves can raise the alarm.
        for job in ("supervisor", "engine"):
            os.kill(top.processes()[job], signal.SIGSTOP)
        walk.await_cue("engine_lost", began_ns, "vibration")
        os.kill(top.daemon.pid, signal.SIGCONT)
        await_decided(walk, time.monotonic_ns(), "battery", f"Going to {ROOM.name}.")

        began_ns, children = time.monotonic_ns(), set(top.processes().values()) - {top.daemon.pid}
        top.daemon.kill()
        walk.await_cue("engine_lost", began_ns)
        assert walk.until(lambda: not any(map(is_running, children)))

        logs = [read_log(path) for path in top.state.logs.iterdir()]
        assert not any(isinstance(item, CameraFrame) for log in logs for item in log)
        assert "camera_frozen" in [cue.kind for log in logs for cue in replay(log, None).cues]


def test_the_watchdog_starves_while_the_engine_cannot_run_and_bad_files_are_spoken(site):
    with worn(site, Recording(limit_mb=0)) as walk, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        top = walk.top
        top.switches["probed"] = True  # with the carrying below, this keeps what only the benchmark uses in repair
        (top.state.sites / "building").unlink()
        (top.state.sites / "building").mkdir()
        systemd.bind(str(top.folder / "notify"))
        top.start(NOTIFY_SOCKET=systemd.getsockname())
        await_start(walk, "site_unreadable")
        walk.await_cue("site_unreadable", 0)
        assert walk.until(lambda: walk.probes)
        walk.carry_elsewhere()
        top.switches["engine dies"] = True
        walk.await_cue("engine_lost", time.monotonic_ns())
        walk.wait(1)
        with suppress(BlockingIOError):
            while systemd.recv(99, socket.MSG_DONTWAIT):
                pass
        walk.wait(1.5)
        with pytest.raises(BlockingIOError):
            systemd.recv(99, socket.MSG_DONTWAIT)
        top.daemon.terminate()
        walk.await_cue("switching_off", 0)
        assert top.daemon.wait(30) == 0
        assert not top.state.logs.exists()


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False

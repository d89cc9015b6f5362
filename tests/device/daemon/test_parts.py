import os
import re
import signal
import subprocess
import sys
import time
from collections import namedtuple
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from device.cues.table import TABLE, make_cue
from device.daemon import phrasebook, recorder, sensors
from device.daemon.board import Job
from device.daemon.config import Config, Recording, State
from device.daemon.drivers import Computer
from device.daemon.mailbox import Mailbox
from device.daemon.main import main
from device.daemon.post import Device, Post
from device.daemon.thinking import TROUBLES, freshest
from device.daemon.vocabulary import phrases
from device.dialogue.messages import Kept
from device.guide.warnings import hazard_cue
from device.hazards.hazard import Hazard
from device.health import EVERY_PART
from device.log.reader import read_log
from device.settings import Settings
from device.site.model import Place
from firmware_bridge.audio import Sound
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, ButtonChange, CameraFrame, FootImu, SwitchedOn, Tick
from tests.site_surveys import made_up_site


def test_a_mailbox_keeps_order_at_any_size():
    box, messages = Mailbox(), [os.urandom(size) for size in (0, 8100, 8192, 8300, 3_000_000, 1)]
    assert all(map(box.send, messages))
    assert box.receive(0) == messages


def test_a_full_mailbox_refuses_at_once_and_leaks_nothing():
    box, open_files = Mailbox(), len(list(Path("/proc/self/fd").iterdir()))
    sent = sum(box.send(bytes(200_000)) for _ in range(200))
    assert 10 < sent < 60
    assert len(box.receive(0)) == sent
    assert len(list(Path("/proc/self/fd").iterdir())) <= open_files


def flood(descriptors):
    box = Mailbox(descriptors)
    while True:
        box.send(b"x" * 300_000)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_sender_that_is_killed_leaves_only_whole_messages():
    box = Mailbox()
    for _ in range(10):
        sender = get_context("fork").Process(target=flood, args=(box.descriptors,))
        sender.start()
        received = box.receive(20)
        os.kill(sender.pid, signal.SIGKILL)
        sender.join()
        assert set(received + box.receive(0)) == {b"x" * 300_000}


def test_only_the_newest_frame_is_kept_and_only_while_fresh():
    old, new, tick = CameraFrame(1, None, None), CameraFrame(2, None, None), Tick(3)
    assert freshest([(0, [old]), (0, [new]), (0, [tick])], 0) == [tick, new]
    assert freshest([(0, [new, tick])], SECOND_NS) == [tick]


def test_the_loss_of_any_process_has_a_cue():
    assert set(TROUBLES.values()) <= {fault for faults in EVERY_PART.values() for fault in faults} <= set(TABLE)


def test_every_warning_is_rendered_ahead():
    kinds = [kind for kind, row in TABLE.items() if "{where}" in row.wording]
    warnings = {hazard_cue(Hazard(kind, 1, left_m, 0, 1), 0).text for kind in kinds for left_m in (-1, 0, 1)}
    assert warnings | {"Stop."} <= set(phrasebook.warnings())
    ready = set(phrases(made_up_site(places=[("{lab}", 1, 1)]), Kept(Settings())))
    assert warnings | {"Going to {lab}.", "{lab}.", "Turn to 2 o'clock.", "Battery 85 percent."} <= ready


def test_the_shipped_settings_show_the_defaults(tmp_path):
    state, text = State(tmp_path), (Path(__file__).parents[3] / "systemd/settings.toml").read_text()
    state.settings.write_text("\ufeff" + re.sub(r"(?m)^# (\w+ = )", r"\1", text), newline="\r\n")
    assert state.config() == Config()
    assert Config().recording == Recording(images=False, sound=False)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"[wearer]\nwearer_height_m = 185", "wearer_height_m"),
        (b"[recording]\nimage = true", "image"),
        (b"site = library", "line 1"),
        ("site = 'café'".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_settings_name_the_cause(tmp_path, content, named):
    State(tmp_path).settings.write_bytes(content)
    with pytest.raises(InputError, match=named):
        State(tmp_path).config()


def test_the_site_last_recognised_comes_first_unless_the_settings_name_one(tmp_path):
    state = State(tmp_path)
    assert state.site_folders(Config()) == []
    library, school, old = (state.sites / name for name in ("library", "school", ".library.old"))
    for folder in (library, school, old):
        folder.mkdir(parents=True)
    assert state.site_folders(Config()) == [library, school]
    for folder in (library, school):
        state.note_last_site(folder)
    assert state.site_folders(Config()) == [school, library]
    assert state.site_folders(Config(site="library")) == [library]
    school.rmdir()
    assert state.site_folders(Config()) == [library]


def test_the_command_refuses_a_missing_state_folder(tmp_path, capsys):
    assert main(["--state", str(tmp_path / "none")]) == 2
    assert "make install" in capsys.readouterr().err


def test_the_computer_reads_its_thermometer_if_it_has_one(tmp_path):
    assert Computer(tmp_path, tmp_path / "heat").read()[0].temperature_c is None
    (tmp_path / "heat").write_text("81500\n")
    assert Computer(tmp_path, tmp_path / "heat").read()[0].temperature_c == 81.5


def new_recorder(folder):
    return recorder.Recorder(Device(State(folder), Config(recording=Recording(limit_mb=1)), None))


def test_logs_stay_within_their_limit_and_marked_ones_last_longest(tmp_path):
    writer, rng, logs = new_recorder(tmp_path), np.random.default_rng(0), State(tmp_path).logs
    writer.write([SwitchedOn(0), make_cue("marked", 0), Sound(0, np.zeros(1600, np.int16))])
    (logs / "notes.txt").write_text("mine")
    for step in range(300):
        writer.write([FootImu(step * SECOND_NS // 2 + np.arange(150), *rng.random((2, 150, 3)))])
        assert sum(path.stat().st_size for path in logs.iterdir()) <= 1_000_000
    names = sorted(path.name for path in logs.iterdir())
    assert names[:2] == ["000001-0.wav", "000001-marked.mcap"]
    assert names[2] > "000005.mcap"
    assert names[-1] == "notes.txt"


def test_a_log_begins_with_the_settings_of_that_moment(tmp_path):
    writer, kept = new_recorder(tmp_path), Kept(Settings(units="feet"), (Place("saved place 1", "ground", 1.0, 2.0),))
    writer.write([SwitchedOn(0), kept, Tick(1), SwitchedOn(2)])
    writer.close()
    headers = [read_log(path).header for path in sorted(State(tmp_path).logs.iterdir())]
    assert [Kept(header.settings, header.saved_places) for header in headers] == [Kept(Settings()), kept]


def test_a_log_that_is_never_closed_holds_all_but_its_last_second(tmp_path):
    writer = new_recorder(tmp_path)
    writer.write([Tick(step * SECOND_NS // 20) for step in range(107)])
    assert list(read_log(State(tmp_path).logs / "000001.mcap"))[-1].t_ns > 4.3 * SECOND_NS


def test_recording_pauses_while_the_disk_is_nearly_full(tmp_path, monkeypatch):
    writer = new_recorder(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(recorder.shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
        writer.write([Tick(time.monotonic_ns())])
    assert not State(tmp_path).logs.exists()
    writer.write([Tick(7)])
    writer.close()
    assert list(read_log(State(tmp_path).logs / "000001.mcap")) == [Tick(7)]


def test_a_release_that_a_full_mailbox_refuses_is_sent_again(tmp_path):
    device, changes = Device(State(tmp_path), Config(), None), [ButtonChange(1, 0, True), ButtonChange(2, 0, False)]
    inbox = device.mailboxes[Job.ENGINE]
    while inbox.send(b""):
        pass
    script = iter([lambda: changes, lambda: inbox.receive(0) and []])
    post = Post(Job.BUTTONS, device)
    post.carry_on = lambda: True
    with pytest.raises(StopIteration):
        sensors._relay(post, SimpleNamespace(read=lambda: next(script)()))
    assert [batch for _, batch in inbox.receive(0)] == [changes[1:]]


def test_a_supervisor_that_fails_as_it_loads_ends_and_so_do_its_children(tmp_path):
    script = f"""
from device.daemon import main, supervisor
supervisor.OUTPUTS, supervisor.DRIVERS = (), (supervisor.Job.VITALS,)
supervisor.loaded = lambda device: 1 / 0
main.main(["--state", {str(tmp_path)!r}])
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1
    assert "ZeroDivisionError" in ended.stderr

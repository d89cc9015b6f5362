import numpy as np
import pytest

from device.cues.cue import Cue
from device.dialogue.gestures import MENU, STOP, TALK
from device.dialogue.messages import Dictated, Undone
from device.log.reader import read_log
from device.settings import Settings
from device.surveying.messages import Named
from device.surveying.recorder import SurveyRecorder
from device.surveying.surveyor import Surveyor
from firmware_bridge.camera import DepthImage, Intrinsics
from firmware_bridge.readings import SECOND_NS, ButtonChange, CameraFrame, SwitchedOn, Tick, Trouble, Vitals
from workbench.logs.replay import Replayer

DEPTH = DepthImage(Intrinsics(32, 24, 20.0, 20.0, 16.0, 12.0), np.full((24, 32), 2000, np.uint16))


class Technician:
    def __init__(self, state):
        self.engine, self.recorder = Surveyor(Settings()), SurveyRecorder(state, Settings())
        self.now_ns, self.state = 0, state

    def give(self, message):
        cues = [output for output in self.engine.step(message) if isinstance(output, Cue)]
        self.recorder.write(self.engine.take_record())
        return [cue.text or cue.kind for cue in cues]

    def wait(self, seconds):
        said = []
        for _ in range(round(10 * seconds)):
            self.now_ns += SECOND_NS // 10
            said += self.give(Tick(self.now_ns))
        return said

    def press(self, button, seconds=0.1):
        said = self.give(ButtonChange(self.now_ns, button, True)) + self.wait(seconds)
        return said + self.give(ButtonChange(self.now_ns, button, False))

    def say(self, words):
        assert {"listening_long", "listened"} <= set(self.press(TALK, 1))
        return self.wait(0.5) + self.give(Dictated(self.now_ns, words))

    def logs(self):
        return [read_log(path) for path in sorted(self.state.glob("surveys/*"))]

    def names(self):
        last = {item.t_ns: item.name for log in self.logs() for item in log if isinstance(item, Named)}
        return [name for name in last.values() if name]


@pytest.fixture
def technician(tmp_path):
    return Technician(tmp_path)


def test_it_says_that_it_will_not_guide_and_records_nothing_until_asked(technician):
    said = technician.give(SwitchedOn(0)) + technician.give(CameraFrame(0, None, DEPTH)) + technician.wait(6)
    assert any(words.startswith("Survey mode. I will not guide.") for words in said)
    assert not any("not mapped" in words for words in said)
    assert "listening_long" not in technician.press(TALK, 1)
    assert technician.logs() == []


def test_each_walk_is_a_whole_log_of_its_own_frames(technician):
    for _ in range(2):
        technician.press(MENU, 1)
        technician.give(CameraFrame(technician.now_ns, None, DEPTH))
        assert "The walk has ended." in technician.press(MENU, 1)
        technician.give(CameraFrame(technician.now_ns, None, DEPTH))
    logs = technician.logs()
    assert [sum(isinstance(item, CameraFrame) for item in log) for log in logs] == [1, 1]
    assert all(log.complete and log.header.survey for log in logs)


def test_a_walk_never_takes_the_name_of_one_that_was_copied_off_and_deleted(technician):
    for number in (1, 2):
        technician.press(MENU, 1)
        technician.press(MENU, 1)
        (path,) = technician.state.glob("surveys/*")
        assert path.name == f"walk-00{number}.mcap"
        path.unlink()
        path.parent.rmdir()


def test_names_are_said_back_and_can_be_taken_back_and_the_log_replays(technician):
    technician.press(MENU, 1)
    assert "Named. kitchen." in technician.say("kitchen")
    technician.say("lie berry")
    assert "Taken back. lie berry." in technician.press(STOP)
    technician.say("library")
    assert "Stop. Handrail is switching off." in technician.press(STOP, 5)
    assert technician.names() == ["kitchen", "library"]
    (log,) = technician.logs()
    replayed = Replayer(log, None).run(log)
    assert replayed.complete
    assert replayed.figures()["same_as_recorded"] is None
    assert "Named. library." in [cue.text for cue in replayed.cues]


def test_a_spot_is_kept_under_a_number_when_its_name_does_not_come(technician):
    technician.press(MENU, 1)
    assert "I did not catch that. It is marked as place 1." in technician.say("")
    technician.press(TALK, 1)
    assert "I did not catch that. It is marked as place 2." in technician.wait(21)
    assert technician.give(Dictated(technician.now_ns, "too late")) == []
    technician.press(TALK, 1)
    assert technician.give(Undone(technician.now_ns, "dictation_missing"))
    assert "Named. place 4." in technician.press(MENU)
    technician.press(TALK, 1)
    earlier_ns = technician.now_ns
    technician.press(TALK, 1)
    technician.give(Dictated(earlier_ns, "the one before"))
    technician.recorder.close()
    assert technician.names() == [f"place {number}" for number in range(1, 7)]


def test_a_filling_disk_ends_the_walk_whole_and_refuses_the_next(technician):
    technician.press(MENU, 1)
    assert "The walk has ended." in technician.give(Vitals(technician.now_ns, None, 120_000_000))
    assert any("no room" in words for words in technician.press(MENU, 1))
    (log,) = technician.logs()
    assert list(log)
    assert log.complete


def test_a_release_that_was_lost_with_the_buttons_switches_nothing_off(technician):
    technician.give(ButtonChange(0, STOP, True))
    technician.give(Trouble(0, "buttons_lost"))
    assert not any("switch" in words for words in technician.wait(6))

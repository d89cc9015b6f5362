import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.cues.cue import Cue
from device.cues.table import TABLE, in_words, make_cue, speaking_ns
from device.dialogue.adjusting import OwnStep
from device.dialogue.dialogue import Dialogue
from device.dialogue.gestures import MENU, STOP, TALK
from device.dialogue.last_words import LastWords
from device.dialogue.messages import Dictated, Kept, SignsRead
from device.engine import Engine
from device.geometry import rigid
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.health import EVERY_PART, Health
from device.odometry.motion import Motion
from device.output.speech_queue import schedule
from device.settings import Settings
from device.track.stride import Stride
from device.voice.commands import COMMANDS
from firmware_bridge.readings import SECOND_NS, ButtonChange, Charge, GoTo, Heard, SwitchedOn, Tick, Trouble, Vitals
from tests.site_surveys import made_up_site

SENSOR_FAULTS = ("camera_lost", "pod_lost", "body_imu_lost", "by_map_alone")


class Wearer:
    """Of an engine with no sensors, whose complaints of that are left out."""

    def __init__(self, *names):
        site = made_up_site(places=[(name, 0, 0) for name in names]) if names else None
        self.engine, self.now_ns, self.cues = Engine(site, Settings()), SECOND_NS, []

    def feed(self, kind, *fields):
        self.outputs = self.engine.step(kind(self.now_ns, *fields))
        cues = [cue for cue in self.outputs if isinstance(cue, Cue) and cue.kind not in SENSOR_FAULTS]
        self.cues += cues
        return [cue.text or cue.kind for cue in cues]

    def wait(self, seconds, *readings):
        said = []
        for _ in range(round(seconds * 20)):
            self.now_ns += SECOND_NS // 20
            for reading in (*readings, (Tick,)):
                said += self.feed(*reading)
        return said

    def press(self, *buttons, seconds=0.15):
        said = [words for button in buttons for words in self.feed(ButtonChange, button, True)] + self.wait(seconds)
        return said + [words for button in buttons for words in self.feed(ButtonChange, button, False)]

    def hold(self, button):
        return self.press(button, seconds=0.9)


def test_the_menu_goes_round_in_spoken_order_and_a_hold_chooses():
    wearer = Wearer("room 10", "Kitchen", "room 9")
    assert [wearer.press(MENU)[0] for _ in range(5)] == ["Kitchen.", "room 9.", "room 10.", "Kitchen.", "room 9."]
    assert wearer.press(TALK) == ["room 9."]
    assert wearer.hold(MENU) == ["Going to room 9."]
    assert wearer.engine.destination == "room 9"


def test_each_press_of_the_menu_cuts_in_on_the_last():
    wearer = Wearer("first aid room", "meeting room", "post room")
    for _ in range(3):
        wearer.press(MENU)
    assert [played.start_ns for played in schedule(wearer.cues, speaking_ns)] == [cue.t_ns for cue in wearer.cues]


@pytest.mark.parametrize("wanted", [1, 137, 391, 400])
def test_any_of_400_places_is_within_40_presses(wanted):
    wearer = Wearer(*(f"room {number}" for number in range(400, 0, -1)))
    for _ in range((wanted - 1) // 20 + 1):
        wearer.press(MENU)
    wearer.hold(MENU)
    for _ in range((wanted - 1) % 20):
        wearer.press(MENU)
    assert wearer.hold(MENU) == [f"Going to room {wanted}."]


def test_a_forgotten_menu_chooses_nothing():
    wearer = Wearer("kitchen")
    wearer.press(MENU)
    wearer.wait(20)
    assert wearer.hold(MENU) == ["Options. Where am I."]
    assert wearer.engine.destination is None


@pytest.mark.parametrize("seconds", [0.05, 1.0, 3.0])
def test_one_press_cancels_however_long(seconds):
    wearer = Wearer("kitchen")
    wearer.feed(Heard, "go", "kitchen")
    assert wearer.press(STOP, seconds=seconds).count("Guidance is off.") == 1
    assert wearer.engine.destination is None
    assert "switching_off" not in [cue.kind for cue in wearer.cues]


def test_a_long_press_warns_and_then_switches_off():
    wearer = Wearer("kitchen")
    wearer.press(STOP, seconds=8)
    assert [cue.kind for cue in wearer.cues] == ["cancelled", "keep_holding", "switching_off"]


def test_a_release_that_was_lost_with_the_buttons_switches_nothing_off():
    wearer = Wearer("kitchen")
    wearer.feed(ButtonChange, STOP, True)
    wearer.feed(Trouble, "buttons_lost")
    assert wearer.wait(8) == ["The buttons are not answering.", "The keypad is working again."]


@pytest.mark.parametrize("buttons", [(STOP, MENU), (MENU, STOP)])
def test_the_chord_marks_and_does_nothing_else(buttons):
    wearer = Wearer("kitchen")
    wearer.feed(Heard, "go", "kitchen")
    assert wearer.press(*buttons, seconds=6) == ["Marked."]
    assert wearer.engine.destination == "kitchen"


def test_speech_is_always_answered():
    wearer = Wearer("kitchen")
    assert wearer.hold(TALK) == ["listening", "listened"]
    assert wearer.feed(Heard, "go", "kitchen") == wearer.feed(Heard, "repeat") == ["Going to kitchen."]
    assert wearer.feed(Heard, "where")[0].startswith("I am not sure where we are. Going to kitchen.")
    assert wearer.feed(Heard, "stop") == ["Guidance is off."]
    assert wearer.feed(Heard, None) == ["I did not understand."]
    assert wearer.wait(10) == []
    wearer.hold(TALK)
    assert wearer.wait(10) == ["I did not understand."]


@pytest.mark.parametrize("intent", [*COMMANDS, "go", "nearest", "unknown_place", "from a later version"])
@pytest.mark.parametrize("names", [(), ("kitchen",)])
def test_every_intent_is_answered_with_no_position_and_no_sensors(intent, names):
    wearer = Wearer(*names)
    wearer.wait(3)
    assert wearer.feed(Heard, intent, "toilet")


@pytest.mark.parametrize(
    ("readings", "is_told"),
    [
        ([(Heard, "go", "kitchen")], True),
        ([(Heard, "nearest", "kitchen")], True),
        ([(GoTo, "kitchen")], True),
        ([(GoTo, "kitchen", True), (Heard, "pause"), (Heard, "resume")], True),
        ([(GoTo, "kitchen", True)], False),
        ([(Heard, "go", "saved place 4")], False),
        ([(Heard, "nearest", "toilet")], False),
        ([(Heard, "back")], False),
        ([(Heard, "resume")], False),
    ],
)
def test_only_setting_out_with_the_camera_lost_is_going_by_the_map_alone(readings, is_told):
    wearer = Wearer("kitchen")
    wearer.wait(3)
    for reading in readings:
        wearer.feed(*reading)
    assert (wearer.outputs[-1].kind == "by_map_alone") == is_told


def test_a_change_is_handed_out_once_and_before_its_words():
    wearer = Wearer("kitchen")
    wearer.feed(Heard, "use_clock")
    assert wearer.outputs[0] == Kept(Settings(directions="clock"))
    assert wearer.feed(Heard, "use_clock") == [cue.text for cue in wearer.outputs]


def test_a_report_that_nobody_waits_for_is_not_spoken():
    wearer = Wearer("kitchen")
    assert wearer.feed(SignsRead, ()) == wearer.feed(Dictated, "turn left") == []


def test_steps_are_the_wearers_own_on_the_level():
    def strides(length_m, rise_m):
        return [Stride(0, 1, np.zeros(3), np.array([0, length_m, rise_m]), 0, np.eye(4))] * 25

    own, settings = OwnStep(), Settings(units="steps")
    own.add(strides(0.6, 0.34) * 2)
    assert own.fitted(settings) == settings
    own.add(strides(1.1, 0))
    assert own.fitted(settings).step_m == 0.55


def test_a_stale_or_finished_instruction_is_not_repeated():
    words, turn = LastWords(), make_cue("turn", 0, direction="left", side="left")
    words.overhear(turn)
    assert [(cue.text, cue.vibration) for cue in words.again(2 * SECOND_NS)] == [("Turn left.", ())]
    assert words.again(10 * SECOND_NS) == []
    words.overhear(make_cue("turn_done", SECOND_NS))
    assert words.again(2 * SECOND_NS) == []


def test_a_device_with_parts_missing_does_not_say_that_it_is_ready():
    wearer = Wearer()
    wearer.feed(SwitchedOn)
    wearer.wait(3)
    wearer.wait(1, (Charge, 0.81, 4.0))
    assert [cue.kind for cue in wearer.cues] == ["no_site", "partly_ready", "battery"]
    assert wearer.cues[-1].text == "Battery 80 percent."


def test_a_wavering_battery_is_told_once_at_each_level_and_then_switches_off():
    wearer = Wearer()
    for index, share in enumerate(np.linspace(0.4, 0.03, 200)):
        wearer.feed(Charge, share + 0.02 * (index % 2), 3.6)
    assert [cue.text for cue in wearer.cues] == [f"Battery low. {percent} percent." for percent in (20, 10, 5)]
    assert wearer.wait(15, (Charge, 0.0, 4.1)) == []
    assert wearer.wait(15, (Charge, 0.0, 3.2)) == ["Stop. The battery is empty. Switching off."]


def test_heat_and_a_full_disk_are_told_once():
    wearer = Wearer()
    for temperature_c, free_mb in [(60, 900), (81, 900), (79, 90), (82, 110), (None, 90), (70, 90)]:
        wearer.feed(Vitals, temperature_c, free_mb * 10**6)
    assert [cue.kind for cue in wearer.cues] == ["hot", "disk_full", "cooled"]


def test_every_fault_vibrates_and_every_steering_cue_has_words_for_when_it_cannot():
    assert all(TABLE[fault].vibration for faults in EVERY_PART.values() for fault in faults)
    silent = [kind for kind, row in TABLE.items() if not row.wording and not kind.startswith(("listen", "sound"))]
    cues = [make_cue(kind, 0, side=side, taps=taps) for kind in silent for side in ("left", "right") for taps in "123"]
    assert all(in_words(cue).text for cue in cues)


def test_the_engines_own_stall_is_not_blamed_on_its_sensors():
    engine = Engine(None, Settings())
    assert engine.step(Tick(0)) == engine.step(Tick(5 * SECOND_NS)) == []


@given(st.lists(st.tuples(st.integers(-1, 3), st.booleans(), st.floats(0, 0.5)), max_size=30))
def test_no_run_of_edges_switches_off_once_all_are_released(edges):
    wearer = Wearer(*(f"room {number}" for number in range(14)))
    for button, pressed, seconds in edges:
        wearer.feed(ButtonChange, button, pressed)
        wearer.wait(seconds)
    for button in (STOP, MENU, TALK):
        wearer.feed(ButtonChange, button, False)
    assert "Stop. Handrail is switching off." not in wearer.wait(6)


def test_the_trail_is_not_followed_while_the_camera_is_lost():
    guide, health = Guide(None, Settings()), Health()
    dialogue = Dialogue(guide, Lookout(Settings(), guide), health, Kept(Settings()))
    for step in range(20):
        guide.locate(Motion(step, rigid(np.eye(3), (0.4 * step, 0, 1.4)), 0, 1, 0, 0), None)
    health.report("camera_lost")
    health.tick(SECOND_NS)
    for intent, said_back in (("back", "going_back"), ("resume", "destination")):
        assert [cue.kind for cue in dialogue.take(Heard(0, intent), SECOND_NS)] == [said_back, "waits_to_see"]
        assert not dialogue.walks_blind

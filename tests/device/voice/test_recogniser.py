import shutil

import numpy as np
import pytest

from device.site.model import Place
from device.voice.heard import NOTHING, RATE_HZ, UNKNOWN_PLACE, Heard
from device.voice.recogniser import Recogniser
from device.voice.whisper_files import has_whisper
from workbench.hearing.corpus import Utterance

pytestmark = pytest.mark.skipif(not shutil.which("flite"), reason="install packages/hearing-test.txt")

PLACES = ["kitchen", "Room 214", "Kwiatkowsky <lab> | 2;", "会议室", "Reed room", "Read room"]
PLACES += [Place("WC", "ground", 0, 0, ("washroom", "corner room")), Place("store", "ground", 0, 0, ("corner room",))]


@pytest.fixture(scope="module", params=["alone", "with Whisper"])
def recogniser(request):
    if request.param != "alone" and not has_whisper():
        pytest.skip("run `make setup`, which fetches Whisper")
    return Recogniser(PLACES, use_vosk=False, use_whisper=request.param != "alone")


@pytest.fixture
def say(tmp_path):
    return lambda text, snr_db=15: Utterance("flite:rms", text, NOTHING).samples(tmp_path, snr_db)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Take me to the kitchen.", Heard("go", "kitchen")),
        ("Go to room two fourteen.", Heard("go", "Room 214")),
        ("Guide me to room two one four, please.", Heard("go", "Room 214")),
        ("Where is the washroom?", Heard("go", "WC")),
        ("Stop guiding me.", Heard("stop")),
        ("Say that again.", Heard("repeat")),
        ("Find me a chair.", Heard("find", "chair")),
        ("Battery level.", Heard("battery")),
        ("Where is the nearest elevator?", Heard("nearest", "lift")),
        ("Take me to saved place seven.", Heard("go", "saved place 7")),
        ("Take me to the corner room.", Heard("unknown_place", choices=("WC", "store"))),
        ("Take me to the Reed room.", NOTHING),
        ("Take me to the chemist.", UNKNOWN_PLACE),
        ("Take me to room two nineteen.", UNKNOWN_PLACE),
        ("Take me to the kitchen garden.", UNKNOWN_PLACE),
        ("The kitchen is closed today.", NOTHING),
        ("Don't take me to the kitchen.", NOTHING),
        ("I waited at the bus stop.", NOTHING),
    ],
)
def test_speech_in_noise_is_understood(recogniser, say, text, meant):
    assert recogniser.hear(say(text)) == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Stop.", Heard("stop")),
        ("Take me to Kwiatkowsky lab two.", Heard("go", "Kwiatkowsky <lab> | 2;")),
    ],
)
def test_short_words_and_rare_names_in_noise_need_whisper_and_never_mislead(recogniser, say, text, meant):
    allowed = {meant} if recogniser.listener._second_opinion else {meant, NOTHING, UNKNOWN_PLACE}
    assert recogniser.hear(say(text)) in allowed


@pytest.mark.parametrize(
    ("text", "meant"), [("Where am I?", Heard("where")), ("Where is the nearest lift?", Heard("nearest", "lift"))]
)
def test_what_noise_leaves_in_doubt_is_never_mistaken_and_is_heard_in_quiet(recogniser, say, text, meant):
    assert recogniser.hear(say(text)) in {meant, NOTHING, UNKNOWN_PLACE}
    assert recogniser.hear(say(text, 30)) == meant


def test_a_name_that_is_not_in_the_dictionary_is_heard_in_quiet(recogniser, say):
    assert recogniser.hear(say("Take me to Kwiatkowsky lab two.", 30)).place == "Kwiatkowsky <lab> | 2;"


def test_what_is_not_speech_is_no_command(recogniser):
    random, time_s = np.random.default_rng(0), np.arange(2 * RATE_HZ) / RATE_HZ
    burst = abs(time_s - 1) < 0.25
    sounds = [[], [5], 0 * time_s, 0 * time_s - 32768, random.normal(0, 3000, len(time_s)), np.zeros(31 * RATE_HZ)]
    sounds += [
        9000 * np.sin(2500 * time_s) * burst,
        random.normal(0, 5000, len(time_s)) * burst,
        30_000 * (time_s == 1),
    ]
    assert {recogniser.hear(np.array(sound).astype(np.int16)) for sound in sounds} == {NOTHING}


def test_a_long_press_with_the_buttons_clicks_is_heard(recogniser, say):
    speech = say("Take me to the kitchen.")
    pause = np.tile(speech[:1500], 20)
    press = np.concatenate([pause, speech, pause])
    for at in (4800, len(press) - 4000):
        press[at : at + 200] = np.random.default_rng(at).normal(0, 0.2 * speech.max(), 200)
    assert recogniser.hear(press) == Heard("go", "kitchen")


def test_commands_are_heard_with_no_site(say):
    recogniser = Recogniser([], use_vosk=False)
    assert recogniser.hear(say("Where am I?", 30)) == Heard("where")
    assert recogniser.hear(say("Take me to the kitchen.")) == UNKNOWN_PLACE

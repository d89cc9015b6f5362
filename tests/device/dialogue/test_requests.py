"""Whole exchanges, in the words that the wearer would say and hear."""

import re
from dataclasses import replace

import pytest

from device.cues import words as catalogue
from device.cues.table import TABLE
from device.daemon.vocabulary import phrases
from device.dialogue.menu import options
from device.dialogue.messages import Kept
from device.dialogue.places import MOST_SAVED
from device.output.clauses import clauses
from device.settings import Settings
from device.site.model import Place
from device.voice.commands import COMMANDS
from tests.clinic import CLINIC, Talk

QUESTIONS = ("where am I", "what is around me", "what is ahead", "how far", "battery", "help", "read the sign")
JOURNEY = ("take me to the kitchen", *QUESTIONS, "pause", "how far", "resume", "take me to the archive", "how far")
TOUR = (*QUESTIONS, "remember this place", *JOURNEY, "stop", "tap menu", "tap stop", "hold menu", "tap menu", "louder")


def test_a_journey_is_paused_measured_and_taken_up_again():
    talk = Talk(-2)
    assert talk("how far") == talk("pause") == "We are not going anywhere."
    assert talk("take me to the canteen") == "Going to kitchen."
    assert talk("how far") == "kitchen, 14 metres."
    assert talk("pause").endswith("Guidance is paused.")
    assert talk("use feet", "how far") == "kitchen, 45 feet."
    assert talk("where am I").endswith("Guidance is paused.")
    assert re.match(r"Going to kitchen. Forward \d+ feet", talk("more detail", "carry on"))


def test_another_floor_is_measured_to_its_stairs_unless_they_are_avoided():
    talk = Talk(0)
    assert "By the east stairs, to the basement." in talk("go to the archive")
    assert talk("how far") == "the east stairs, 10 metres. Then on to the basement."
    assert "which you have chosen to avoid" in talk("stop", "avoid stairs", "go to the archive")


def test_the_nearest_is_by_the_walk_and_not_through_the_wall():
    assert Talk(-0.5)("take me to the nearest toilet").startswith("Going to west toilet.")
    assert Talk(3)("I need the loo").startswith("Going to kitchen toilet.")
    assert Talk(3)("take me to the nearest stairs").startswith("Going to the east stairs.")
    assert Talk(3)("take me to the nearest lift") == "I know no lift here."


def test_places_that_share_a_name_are_offered():
    twins = tuple(Place(f"{side} lab", "the ground floor", x, 1.1, ("lab",)) for side, x in (("east", 5), ("west", -5)))
    talk = Talk(0, site=replace(CLINIC, places=twins))
    assert talk("take me to the lab").endswith("hold it to choose. east lab.")
    assert talk("tap menu", "hold menu").startswith("Going to west lab.")


def test_a_place_is_remembered_once_and_forgotten_only_on_a_yes():
    talk = Talk(2)
    assert talk("take me to saved place 1") == "There is no place called saved place 1 here."
    assert talk("remember this place") == "Remembered, as saved place 1."
    assert talk("remember this place") == "I already know this, as saved place 1."
    assert talk("take me to saved place one") == "Going to saved place 1. Arrived at saved place 1."
    assert talk.choose("Forget a saved place", "saved place 1").startswith("Shall I forget it?")
    assert talk("no", "yes") == "I have no question waiting."
    talk.choose("Forget a saved place", "saved place 1")
    assert talk("hold menu") == "Forgotten: saved place 1."


def test_no_saved_place_is_lost_to_make_room_and_none_is_saved_at_an_edge():
    saved = tuple(Place(f"saved place {n + 1}", "the basement", n - 10, 1.1) for n in range(MOST_SAVED))
    assert Talk(2, site=replace(CLINIC, places=saved))("remember this place").startswith("I can remember no more")
    assert Talk(11.9)("remember this place").startswith("I could not lead you back")


def test_directions_are_read_back_and_start_only_on_a_yes():
    talk, directions = Talk(-6), "go past reception, take the door on the left and stop at the kitchen"
    read_back = talk("follow directions", directions)
    assert re.fullmatch(r".*reception.*kitchen.* Shall I lead you\? .*", read_back)
    assert talk("slower", "say that again") == read_back
    assert talk("no", "how far") == "We are not going anywhere."
    assert talk("follow directions", directions, "where am I", "yes") == "I have no question waiting."
    assert talk("follow directions", directions, "hold menu").startswith("Going to kitchen.")


def test_directions_that_fit_nothing_lead_nowhere():
    talk = Talk(-6)
    assert talk("follow directions", "lovely weather").startswith("I could not make out those directions.")
    assert talk("yes") == "I have no question waiting."
    assert "I know my own way to kitchen." in talk("follow directions", "take the fifth right to the kitchen")
    assert talk("follow directions", "stop") == "Guidance is off."


@pytest.mark.parametrize(
    ("sentence", "answers"),
    [
        ("faster", [f"{rate} words a minute." for rate in range(200, 301, 20)] + ["That is my fastest."]),
        ("quieter", [f"Volume {volume}." for volume in range(5, 0, -1)] + ["That is my quietest."]),
    ],
)
def test_a_scale_ends_and_says_so(sentence, answers):
    talk = Talk(0)
    assert [talk(sentence) for _ in answers] == answers


def test_whatever_can_be_said_can_be_done_with_the_buttons():
    def intents(entries):
        return {intent for entry in entries for intent in (entry.intent, *intents(entry.entries))}

    in_menus = intents(options(["toilet"], [], True, False) + options([], [], True, True))
    assert {*COMMANDS, "nearest"} - in_menus == {"stop", "repeat", "yes", "no"}  # each of these is a button
    talk = Talk(3)
    assert talk.choose("Speech settings", "Faster") == "200 words a minute."
    assert talk("hold menu") == "220 words a minute."
    talk("tap stop")
    assert talk.choose("Go to the nearest", "toilet").startswith("Going to kitchen toilet.")
    assert talk("hold menu", "hold menu").endswith("Guidance is paused.")


@pytest.mark.parametrize(
    ("changes", "settings"),
    [
        ((), Settings()),
        (("use feet", "use the clock face", "detailed descriptions"), Settings(units="feet", directions="clock")),
        (
            ("use steps", "left and right", "no colour"),
            Settings(units="steps", bearings="sides", describing="no_colour"),
        ),
    ],
)
def test_no_answer_waits_for_the_synthesiser(changes, settings):
    ready = set(phrases(CLINIC, Kept(settings, (Place("saved place 1", "", 0, 0),))))
    for x_m, degrees in ((-6, 100), (4, 0), (9.5, -30)):
        talk = Talk(x_m, degrees=degrees)
        texts = [cue.text for sentence in (*changes, *TOUR) for cue in talk.answer(sentence)]
        assert {clause for text in texts if text not in ready for clause in clauses(text)} <= ready


def test_a_translated_catalogue_leaves_no_word_behind(monkeypatch):
    def translated(wording):
        return re.sub(r"\{\w+\}|([A-Za-z])", lambda found: "ж" if found[1] else found[0], wording)

    for key, wording in catalogue.WORDS.items():
        monkeypatch.setitem(catalogue.WORDS, key, translated(wording))
    for kind, row in TABLE.items():
        monkeypatch.setitem(TABLE, kind, row._replace(wording=translated(row.wording)))
    talk = Talk(-6, degrees=100)
    directions = ("follow directions", "turn right, go past reception and stop at the kitchen", "use steps")
    said = " ".join(
        talk(sentence) for sentence in (*TOUR, "detailed descriptions", "left and right", *directions, *TOUR)
    )
    own_words = " ".join(f"{one.name} {one.floor} {one.description}" for one in (*CLINIC.places, *CLINIC.landings))
    assert set(re.findall("[A-Za-z]+", said)) <= set(re.findall("[A-Za-z]+", own_words))

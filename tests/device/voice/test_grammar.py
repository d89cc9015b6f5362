import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.voice.grammar import COMMANDS, Grammar
from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.lexicon import Lexicon, by_rule
from device.voice.name_check import name_problems
from device.voice.names import spoken_forms

SITE = Grammar(
    {
        "Room 214": ["Dr. Okonkwo's office"],
        "105": [],
        "Toilets": ["WC", "restroom"],
        "The Café": [],
        "R&D (3rd floor)": [],
        "<stop> | [exit];": [],
        "Stop": [],
    }
)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("take me to room two fourteen", "Room 214"),
        ("go to room two one four please", "Room 214"),
        ("where is room number two hundred and fourteen", "Room 214"),
        ("Take me to Room 214!", "Room 214"),
        ("could you guide me to doctor okonkwo's office", "Room 214"),
        ("go to room one oh five", "105"),
        ("one zero five", "105"),
        ("where is the toilet", "Toilets"),
        ("i need the w c", "Toilets"),
        ("take me to the cafe", "The Café"),
        ("go to r and d third floor", "R&D (3rd floor)"),
        ("go to stop exit", "<stop> | [exit];"),
        ("go to stop", "Stop"),
    ],
)
def test_a_place_is_found_however_it_is_said(text, place):
    assert SITE.understand(text) == Heard("go", place)


def test_every_wording_means_its_command_even_where_a_place_has_its_name():
    for intent, wordings in COMMANDS.items():
        assert {SITE.understand(" ".join(words)) for words in wordings} == {Heard(intent)}


@pytest.mark.parametrize("text", ["go to room 215", "take me to the cafe store", "where is the gym"])
def test_a_place_that_does_not_exist_is_unknown(text):
    assert SITE.understand(text) == UNKNOWN_PLACE


@pytest.mark.parametrize("text", ["", "the cafe is shut", "don't take me to the cafe", "take me to the", "bus stop"])
def test_other_talk_is_no_command(text):
    assert SITE.understand(text) == NOTHING


def test_a_real_name_wins_over_a_loose_form_of_another():
    assert Grammar(["toilets", "toilet"]).understand("go to the toilet").place == "toilet"


def test_a_name_that_two_places_share_leads_to_neither():
    assert Grammar({"north lift": ["lift"], "south lift": ["lift"]}).understand("go to the lift") == NOTHING


@given(st.integers(0, 99_999), st.integers(0, 99_999))
def test_no_two_numbers_are_said_alike(first, second):
    assert bool(set(spoken_forms(str(first))) & set(spoken_forms(str(second)))) == (first == second)


@given(st.text(max_size=30))
def test_any_name_stays_text(name):
    for form in spoken_forms(name):
        assert all(word.replace("'", "").isalnum() or not word.isascii() for word in form)
    assert Grammar([name]).understand(f"take me to {name}").place in (name, None)


def test_letter_to_sound_agrees_with_the_dictionary():
    lexicon = Lexicon()
    for word in ("library", "stairs", "measure", "church", "lounge", "workshop"):
        assert by_rule(word)[0] in lexicon.listed(word)


def test_names_that_cannot_be_said_or_told_apart_are_reported():
    places = {"Reed room": [], "Read room": [], "会议室": [], "???": [], "厨房": ["kitchen"], "Zhivkovic": []}
    chinese, marks, alike = name_problems(Grammar(places))
    assert chinese.startswith("'会议室' cannot")
    assert marks.startswith("'???' cannot")
    assert alike.startswith("'Read room' and 'Reed room' can sound the same")

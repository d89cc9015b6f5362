from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.site.model import Place
from device.voice.commands import COMMANDS
from device.voice.grammar import Grammar
from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.lexicon import Lexicon, by_rule
from device.voice.name_check import name_problems
from device.voice.names import spoken_forms
from device.voice.patterns import example
from workbench.hearing.corpus import read_corpus


def place(name, *aliases, kind=""):
    return Place(name, "ground", 0, 0, aliases, kind)


SITE = Grammar(
    [
        place("Room 214", "Dr. Okonkwo's office"),
        place("Toilets", "WC"),
        place("north printer", "printer", "copier", kind="printer"),
        place("south printer", "printer", "copier", kind="printer"),
        *("105", "The Café", "R&D (3rd floor)", "<stop> | [exit];", "Stop", "King's", "Kings"),
    ]
)


@pytest.mark.parametrize(
    ("text", "name"),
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
        ("WHERES THE RESTROOM??", "Toilets"),
        ("I fancy a coffee, take me to the cafe.", "The Café"),
        ("Take me to the café, I'm starving", "The Café"),
        ("go to saved place 20", "saved place 20"),
    ],
)
def test_a_place_is_found_however_it_is_said(text, name):
    assert SITE.understand(text) == Heard("go", name)


def test_every_wording_means_its_command_even_where_a_place_has_its_name():
    for intent, wordings in COMMANDS.items():
        random = Random(0)
        assert {SITE.understand(" ".join(example(wordings, random))) for _ in range(25)} == {Heard(intent)}


def test_the_tuning_sentences_are_understood_when_typed():
    corpus = read_corpus("tuning")
    grammar = Grammar(corpus.site())
    assert [text for text, meant in corpus.sentences() if grammar.understand(text) != meant] == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [("nearest printers", "printer"), ("go to the printer", "printer"), ("Elevator!", "lift"), ("get me out", "exit")],
)
def test_a_kind_is_the_nearest_of_it(text, kind):
    assert SITE.understand(text) == Heard("nearest", kind)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("find me a seat", "chair"), ("somewhere to sit", "chair"), ("where's the couch", "sofa"), ("nearest bin", "bin")],
)
def test_furniture_can_be_looked_for(text, kind):
    assert SITE.understand(text) == Heard("find", kind)


def test_a_place_wins_over_furniture_of_its_name():
    assert Grammar(["desk"]).understand("find the desk") == Heard("go", "desk")
    assert SITE.understand("have a seat") == NOTHING


def test_a_kind_is_spelled_as_the_site_spells_it():
    grammar = Grammar([place("west", kind="restroom"), place("east", kind="restroom")])
    assert grammar.understand("I need the loo") == Heard("nearest", "restroom")


@pytest.mark.parametrize(
    "text",
    [
        "go to room 215",
        "take me to the cafe store",
        "where is the gym",
        "room 21",
        "go to saved place 21",
    ],
)
def test_a_place_that_does_not_exist_is_unknown(text):
    assert SITE.understand(text) == UNKNOWN_PLACE


@pytest.mark.parametrize(
    "text",
    [
        "",
        "the cafe is shut",
        "don't take me to the cafe",
        "take me to the",
        "bus stop",
        "don't stop",
        "my battery died",
        "she offered to take me to the cafe",
        "stop " * 200,
    ],
)
def test_other_talk_is_no_command(text):
    assert SITE.understand(text) == NOTHING


def test_a_letter_before_a_number_is_no_article():
    assert SITE.understand("go to A105") == UNKNOWN_PLACE


def test_a_real_name_wins_over_a_loose_form_of_another():
    assert Grammar(["toilets", "toilet"]).understand("go to the toilet").place == "toilet"


def test_a_name_that_two_places_share_leads_to_neither():
    assert SITE.understand("go to the copier") == Heard("unknown_place", choices=("north printer", "south printer"))
    assert SITE.understand("go to kings") == NOTHING


@given(st.integers(0, 99_999), st.integers(0, 99_999))
def test_no_two_numbers_are_said_alike(first, second):
    assert bool(set(spoken_forms(str(first))) & set(spoken_forms(str(second)))) == (first == second)


@given(st.text(max_size=30))
def test_any_text_stays_text(name):
    for form in spoken_forms(name):
        assert all(word.replace("'", "").isalnum() or not word.isascii() for word in form)
    assert SITE.understand(name).place in (None, *SITE.names.places)


def test_letter_to_sound_agrees_with_the_dictionary():
    lexicon = Lexicon()
    for word in ("library", "stairs", "measure", "church", "lounge", "workshop"):
        assert by_rule(word)[0] in lexicon.listed(word)


def test_names_that_cannot_be_said_or_told_apart_are_reported():
    places = ["Reed room", "Read room", "会议室", "???", place("厨房", "kitchen"), "Zhivkovic"]
    chinese, marks, alike = name_problems(places)
    assert chinese.startswith("'会议室' cannot")
    assert marks.startswith("'???' cannot")
    assert alike.startswith("'Read room' and 'Reed room' can sound the same")

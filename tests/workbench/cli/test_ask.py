import io
import json
from pathlib import Path

import pytest

SITE = Path(__file__).parents[2] / "device/site/format-1/site"


def test_lines_are_answered_in_turn(handrail, monkeypatch):
    typed = "\ufeffremember this place\r\n\r\nWHERE AM I?\r\n\udcff\rhold  menu".encode(errors="surrogateescape")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
    asked = handrail("ask", SITE, "--json")
    kinds = [cue["kind"] for line in asked.out.splitlines() for cue in json.loads(line)["cues"]]
    assert (asked.status, kinds) == (0, ["saved", "whereabouts", "not_understood", "menu_opened"])


def test_sentences_may_be_arguments_on_either_side_of_the_options(handrail):
    asked = handrail("ask", SITE, "--facing", "-90", "faster", "battery")
    assert asked.out == "> faster\n200 words a minute.\n> battery\nI do not know the battery level.\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--at", "the moon"], "neither a place nor X,Y"),
        (["--at", "900,nan"], "not open floor"),
        (["--at", "1,1", "--floor", "roof"], "give --floor"),
        (["--facing", "north"], "degrees"),
        (["--image", __file__], "not a picture"),
        (["x" * 3000], "shorten"),
    ],
)
def test_a_mistake_gets_one_line(handrail, words, cause):
    asked = handrail("ask", SITE, "help", *words)
    assert (asked.status, asked.err.count("\n")) == (2, 1)
    assert cause in asked.err

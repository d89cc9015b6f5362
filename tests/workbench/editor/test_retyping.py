from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from device.site.description import LineEntry, PlaceEntry, parse_description
from firmware_bridge.errors import InputError
from workbench.editor.points import points_text, read_points
from workbench.editor.retyping import Change, retyped

TYPED = '''# Ours
format = 1
name = 'clinic'  # short
survey = "survey-0123456789abcdef"
[[floors]]
name = "ground"
height_m = 0
grid = "floor-1"

# The west wing
[[ places ]]  # it's "first"
name = "desk"
floor = "ground"
x_m = 1  # measured
y_m = 2
description = """
[[places]]
# not a comment"""

# Panes
[[glass]]
floor = "ground"
from_m = [
  1, 2,
]
to_m = [3, 4]

# The east wing
[[places]]
name = "exit"
floor = "ground"
x_m = 5
y_m = 6'''


def read(text):
    return parse_description(text, Path("site.toml"))


SAID = read(TYPED)
DESK, EXIT = SAID.places


def test_only_the_changed_values_are_retyped():
    changes = [
        Change("places", DESK, replace(DESK, x_m=1.5, kind="desk")),
        Change("places", EXIT, replace(EXIT, kind="x")),
    ]
    expected = TYPED.replace("x_m = 1 ", "x_m = 1.5 ").replace('comment"""\n', 'comment"""\nkind = "desk"\n')
    assert retyped(TYPED, SAID, changes, "ward") == expected.replace("clinic", "ward") + '\nkind = "x"\n'


def test_removing_an_entry_keeps_the_comments_around_it():
    text = retyped(TYPED, SAID, [Change("places", DESK), Change("glass", SAID.glass[0])])
    assert read(text) == replace(SAID, places=(EXIT,), glass=())
    assert [line for line in text.splitlines() if line.startswith("#")] == [
        "# Ours",
        "# The west wing",
        "# Panes",
        "# The east wing",
    ]


def test_a_table_on_one_line_is_refused():
    text = TYPED.replace("[[floors]]", 'doors = [{floor = "ground", from_m = [0, 0], to_m = [1, 0]}]\n[[floors]]')
    with pytest.raises(InputError, match=r"its own \[\[doors\]\]"):
        retyped(text, read(text), [Change("doors", None, LineEntry("ground", (2, 0), (3, 0)))])


words = st.text(max_size=12) | st.sampled_from(['"""', "'''", "\\", "\n[[places]]\n", "# x"])
metres = st.floats(-1e4, 1e4)


@given(st.sampled_from([None, DESK, EXIT]), words, words, metres)
def test_any_text_is_read_back(old, name, description, x_m):
    new = PlaceEntry(f"n{name}", "ground", x_m, 0.0, (f"a{name}",), "", description)
    places = tuple(new if place == old else place for place in SAID.places) + (new,) * (old is None)
    text = retyped(TYPED, SAID, [Change("places", old, new)])
    assert read(text) == replace(SAID, places=places)
    assert read(retyped(text, read(text), [Change("places", new)])).places == tuple(p for p in places if p != new)


@given(st.lists(st.tuples(metres, metres), max_size=4))
def test_points_are_read_back(points):
    assert read_points(points_text(points), "Corners") == points


@pytest.mark.parametrize("line", ["3.5, -12", "3.5 -12", " [3.5,-12], ", "3,5; \N{MINUS SIGN}12", "3,5\t-12,0"])
def test_points_as_people_type_them(line):
    assert read_points(f"\n{line}\r\n", "Corners") == [(3.5, -12)]


@pytest.mark.parametrize("line", ["3", "3,5,12", "1, 2, 3", "nan, 1", "1e999, 1", "here", "1 " + "2" * 80 + " x"])
def test_what_is_not_a_point_is_refused(line):
    with pytest.raises(InputError, match="Corners"):
        read_points(line, "Corners")

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.sequence import Shot
from calibration.site_build.places import read_marks
from calibration.site_build.reach import unreachable_places
from device.geometry import rigid
from device.grid import Cell
from firmware_bridge.errors import InputError
from tests.site_surveys import made_up_site

SHOTS = [Shot(t * 10**9, None, None, None, rigid(np.eye(3), (t, 0, 1.5))) for t in range(10, 20)]


def marks(folder, text):
    (folder / "places.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(mark.name, *mark.position) for mark in read_marks(folder / "places.csv", SHOTS)]


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y,z\ncafé,12,0,1.5\n",
        "\ufeffName; X; Y; Z\r\n café ;12;0;1,5;;\r\n;;;\r\n",
        'Places of the clinic\n\n"z"\t"name"\t"x"\t"y"\t"note"\n1.5\t"café"\t12\t0\tby the lift',
        "name,x (m),y (m),z (m)\ncafé,12,0,1.5\n",
        "name,t\ncafé,12.2\n",
        "name,x,y,z,t\ncafé,,,,12\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert marks(tmp_path, text) == [("café", 12, 0, 1.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kitchen,1,2,3\n", "no header"),
        ("name,x,y,z\nkitchen,1,2\n", "line 2: z is ''"),
        ("name,x,y,z\nkitchen,1,nan,3\n", "line 2: y is 'nan'"),
        ("name,x,y,z\nkitchen,1,5,2,5,0\n", "more cells"),
        ('name,x,y,z\nkitchen,"1,200",2,3\n', "x is '1,200'"),
        ("name,x,y,z\n,1,2,3\n", "name is empty"),
        ("name,t,kind\nkitchen,12," + "k" * 501, "over 500 characters"),
        ("name,t,aliases\nkitchen,12," + "|".join(map(str, range(21))), "at most 20 aliases"),
        ("name,t,kind,Kind\nkitchen,12,a,b", "a column twice"),
        ("name,t\nkitchen,3\n", "10.0 to 19.0"),
        ("name,t\ncafé,12\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        marks(tmp_path, text)


@pytest.mark.parametrize("aliases", ["WC|the loo", "WC; the loo;", '"WC, the loo, WC"'])
def test_aliases_kind_and_description_are_optional_columns(tmp_path, aliases):
    (tmp_path / "places.csv").write_text(f"name,t,Aliases,kind,description\ngents,12,{aliases},Toilet,Push.\nhall,13\n")
    assert [(mark.aliases, mark.kind, mark.description) for mark in read_marks(tmp_path / "places.csv", SHOTS)] == [
        (("WC", "the loo"), "toilet", "Push."),
        ((), "", ""),
    ]


names = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=20)


@given(st.lists(st.tuples(names, *[st.floats(-1e4, 1e4)] * 3), max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("name", "x", "y", "z"), *rows])
    assert marks(tmp_path_factory.getbasetemp(), text.getvalue()) == rows


def test_places_behind_a_narrow_gap_or_off_the_plan_are_unreachable():
    site = made_up_site(places=[("hall", 1, 1), ("on the wall", 0.02, 1), ("store", 4.6, 1), ("street", 40, 1)])
    cells = site.floors[0].grid.cells
    cells[76:78] = Cell.OBSTACLE
    cells[76:78, 40:46] = Cell.FREE
    assert unreachable_places(site) == ["store", "street"]
    cells[76:78, 30:46] = Cell.FREE
    assert unreachable_places(replace(site, places=site.places[:3])) == []

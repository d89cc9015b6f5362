import socket

import pytest

from device.site.model import Place
from device.site.store import load_site


def imported(handrail, folder, text):
    (file := folder.with_name("places.csv")).write_text(text)
    return handrail("site", "places", folder, file)


def test_rows_add_and_update_and_empty_cells_change_nothing(handrail, folder):
    rows = "name,floor,x,y,z,aliases,description\nOffice,,,,,admin|desk,\nward,,7,4\nlab,,3,1,4.4,,Push.\nstore\n"
    result = imported(handrail, folder, rows)
    assert "1 added, 2 changed, 1 as they were" in result.out
    assert "Cannot be reached: 'store'" in result.out
    assert load_site(folder).places[1:] == (
        Place("office", "ground", 8.45, 5, ("admin", "desk"), "room", "The desk is ahead."),
        Place("store", "ground", 2.5, 5),
        Place("ward", "upstairs", 7, 4),
        Place("lab", "upstairs", 3, 1, description="Push."),
    )
    assert "0 added, 0 changed" in imported(handrail, folder, rows).out


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("hall,,1,1", "line 3: the floor is ''"),
        ("hall,attic,1,1", "one of ['ground', 'upstairs']"),
        ("hall,ground,1200,300", "is outside 'ground'"),
        ("hall,ground", "needs a position"),
        ("LAB,ground,2,1", "is also named at"),
    ],
)
def test_one_wrong_row_imports_nothing(handrail, folder, row, cause):
    result = imported(handrail, folder, f"name,floor,x,y\nlab,ground,3,1\n{row}\n")
    assert (result.status, cause in result.err, len(load_site(folder).places)) == (2, True, 4)


def test_the_editor_refuses_a_busy_port_or_a_folder_that_is_no_site(handrail, folder):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "is in use" in handrail("site", "edit", folder, "--port", busy.getsockname()[1]).err
    assert "is not a site" in handrail("site", "edit", folder.parent).err

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.rooms.labels import labels_of, read_labels
from calibration.video.frames import clock_text
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "walk.txt"
    return lambda text: path.write_bytes(text.encode()) and read_labels(path)


def test_a_list_as_people_type_it(read):
    labels = read(
        '\ufeff# floor 2\r\n5 kitchen\r\n\r\n0:20 -\r\n00:30 - 101 east\r\n1:00,5\tcafé\r\n0:01:10,"a, b"\r\n'
    )
    rooms = [labels.at(round(t_s * SECOND_NS)) for t_s in (0, 5, 25, 60.4, 60.5, 70)]
    assert rooms == ["", "kitchen", "", "101 east", "café", "a, b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kitchen 0:10", "line 1"),
        ("0:10 - 0:20 kitchen", "one time"),
        ("0:75 kitchen", "line 1"),
        ("0:20 hall\n0:10 kitchen", "line 2.*in order"),
        ("0:00 " + "a" * 201, "200"),
        ("# nothing", "no rooms"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(
    st.dictionaries(st.integers(0, 18_000), st.sampled_from(["hall", "café", "12", "3 west", "lab 2.01"]), min_size=1)
)
def test_what_the_report_prints_reads_back(read, rooms):
    rows = sorted((tenths * SECOND_NS // 10, name) for tenths, name in rooms.items())
    labels = read("\n".join(f"{clock_text(t_ns)} {name}" for t_ns, name in rows))
    assert list(zip(labels.starts_ns, labels.names, strict=True)) == rows


def test_a_video_without_a_list_is_named_after_its_room(tmp_path):
    assert labels_of(tmp_path / "first_aid room (2).MOV").at(0) == "first aid room"
    assert labels_of(tmp_path / "1204.mp4").at(0) == "1204"
    for name in ("IMG_0042.MOV", "PXL_20240101_1.mp4", "20240101_120000.mp4"):
        with pytest.raises(InputError, match="not named after a room"):
            labels_of(tmp_path / name)

import gzip
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.geometry import GRAVITY_M_S2
from firmware_bridge.errors import InputError
from tests.foot_walks import Step, table, walk
from workbench.foot.imu_file import Stated, read_imu

ROWS = table(walk([Step()] * 2, stand_s=0.5)[0])
HEADER = "t,ax,ay,az,gx,gy,gz"
IN_G_AND_DEGREES = ROWS * [1, *[1 / GRAVITY_M_S2] * 3, *[np.degrees(1)] * 3]
COUNTS = np.rint(IN_G_AND_DEGREES * [1000, *[32768 / 8] * 3, *[32768 / 1000] * 3])


def text(rows=ROWS, header=HEADER):
    return "\n".join([header, *(",".join(f"{value:.6f}" for value in row) for row in rows)]) + "\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(content, name="walk.csv", note=print, **stated):
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return np.vstack([table(chunk) for chunk in read_imu(path, Stated(**stated), note)])

    return read


@pytest.mark.parametrize(
    "content",
    [
        text(),
        "\ufeff" + text().replace("\n", "\r\n\r\n"),
        text().replace(",", ";").replace(".", ","),
        text().replace(",", "\t"),
        text().replace(",", "   "),
        "Walk 3, 12 March\n\n# logger 1.2\n" + text() + ",,,,,,\n",
        text().replace("\n0.500000", f"\n{HEADER}\n0.500000"),
        "\n".join('"' + line.replace(",", '","') + '"' for line in text().splitlines()),
        text(IN_G_AND_DEGREES),
        text(ROWS * [1e3, 1, 1, 1, 1, 1, 1], "millis,AccX,AccY,AccZ,GyrX,GyrY,GyrZ"),
        text(ROWS * [1e9, 1, 1, 1, 1, 1, 1], "#timestamp,a_x [m s^-2],a_y,a_z,w_x [rad s^-1],w_y,w_z"),
        text(IN_G_AND_DEGREES, "Time,Acc X,Acc Y,Acc Z,Gyro X,Gyro Y,Gyro Z\ns,g,g,g,°/s,°/s,°/s"),
        text(
            header="stamp," + ",".join(f"{k}.{a}" for k in ("linear_acceleration", "angular_velocity") for a in "xyz")
        ),
    ],
    ids=range(13),
)
def test_files_as_people_save_them(read, content):
    assert read(content) == pytest.approx(ROWS, abs=1e-4)


@given(st.permutations(range(8)))
def test_columns_in_any_order(read, order):
    names = np.array([*HEADER.split(","), "Magnetometer X (G)"])
    rows = np.column_stack([ROWS, ROWS[:, 1] * 3])
    assert read(text(rows[:, order], ",".join(names[order]))) == pytest.approx(ROWS, abs=1e-5)


def test_gzip_and_dates(read):
    assert read(gzip.compress(text().encode()), "walk.csv.gz") == pytest.approx(ROWS, abs=1e-5)
    lines = [line.split(",", 1) for line in text().splitlines()[1:]]
    dated = [f"{datetime(2025, 3, 1, 23, 59, 59) + timedelta(seconds=float(t))},{rest}" for t, rest in lines]
    rows = read("\n".join([HEADER, *dated]))
    assert rows[:, 0] - rows[0, 0] == pytest.approx(ROWS[:, 0], abs=1e-5)


def test_raw_counts_with_stated_columns_and_ranges(read):
    stated = {"columns": "t,_,ax,ay,az,gx,gy,gz", "accel_range_g": 8, "gyro_range_deg_s": 1000}
    assert read(text(np.insert(COUNTS, 1, 7, axis=1), ""), **stated) == pytest.approx(ROWS, abs=2e-3)


def test_a_choice_of_two_sensors(read):
    names = [f"{side}_{name}" for side in ("left", "right") for name in HEADER.split(",")[1:]]
    content = text(np.hstack([ROWS, -ROWS[:, 1:]]), ",".join(["t", *names]))
    assert read(content, sensor="Right")[:, 1:] == pytest.approx(-ROWS[:, 1:], abs=1e-5)
    assert read(content, sensor="1") == pytest.approx(ROWS, abs=1e-5)
    with pytest.raises(InputError, match="--sensor left or --sensor right"):
        read(content)


@pytest.mark.parametrize("shared", ["repeated", "empty"])
def test_samples_that_share_a_stamp_are_spread_out(read, shared):
    rows = table(walk([Step()] * 25)[0])  # more than one block
    stamped, place = rows.copy(), np.arange(len(rows))
    stamped[:, 0] = rows[place // 5 * 5, 0] if shared == "repeated" else np.where(place % 5, np.nan, rows[:, 0])
    assert read(text(stamped).replace("nan", "")) == pytest.approx(rows, abs=1e-5)


def test_a_few_damaged_lines_are_left_out_and_told(read):
    notes, lines = [], text().splitlines()
    lines[100], lines[-1] = "0.49,1.2\x00#", lines[-1][:20]
    assert read("\n".join(lines), note=notes.append) == pytest.approx(np.delete(ROWS, [99, -1], axis=0), abs=1e-5)
    assert "2 damaged" in notes[0]


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        (text().encode("utf-16"), "UTF-8"),
        (text(header=""), "--columns"),
        (text(ROWS[:, 1:], HEADER[2:]), "--rate"),
        (text(ROWS * [200, 1, 1, 1, 1, 1, 1]), "only count samples"),
        (text(ROWS[::10]), "20 samples a second is too low"),
        (text(ROWS[::10] * [1e3, 1, 1, 1, 1, 1, 1]), "20 samples a second is too low"),
        (text(ROWS[::-1]), "backwards"),
        (text(np.vstack([ROWS, ROWS])), "goes back"),
        (text(COUNTS), "raw counts"),
        (text(ROWS * [1, 3, 3, 3, 1, 1, 1]), "no known unit"),
        (text(ROWS * [1, 1, 1, 1, 999, 999, 999]), "--gyro-unit"),
        (text(header="t,ax (g),ay (g),az (g),gx,gy,gz"), "not 9.8"),
        (text().replace(",-", ",~"), "line 2: cannot read"),
    ],
    ids=range(15),
)
def test_what_cannot_be_known_is_refused(read, content, remedy):
    with pytest.raises(InputError, match=remedy):
        read(content)


@given(st.integers(0, 3000), st.integers(0, 3000), st.text(max_size=30) | st.sampled_from(['"', "inf", "1e999", "\r"]))
def test_any_damage_gives_finite_samples_or_a_message(read, start, length, insertion):
    content = text()
    try:
        rows = read(content[:start] + insertion + content[start + length :])
    except InputError as error:
        message = str(error)
    else:
        message = ""
        assert np.isfinite(rows).all()
    assert "\n" not in message

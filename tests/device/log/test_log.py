import dataclasses
import json
import typing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from mcap.reader import make_reader
from mcap.writer import Writer
from scipy.spatial.transform import Rotation

from device.cues.cue import Cue, Priority, Pulse
from device.dialogue.messages import Followed, Report, SignsRead
from device.directions.way import Refusal, Step, Way
from device.geometry import rigid
from device.log import topics
from device.log.header import LogHeader, site_beside
from device.log.reader import read_log
from device.log.writer import LogWriter
from device.settings import Settings
from device.signs.sign import Sign
from device.site.model import Place
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.errors import InputError
from firmware_bridge.readings import BodyImu, CameraFrame, Cancel, FootImu, GoTo, Reading, Tick

LENS = Intrinsics(4, 3, 190.1, 190.2, 1.5, 1.25, (0.1, -0.2, 1e-9, 0.0, 0.3))
SPOT = Place("saved place 1", "étage", 0.1, -2.0)
stamps = st.integers(-(10**9), 2 * 10**18)
vectors = arrays(np.float64, (3, 3))
imu = (arrays(np.int64, 3, elements=stamps), vectors, vectors)
pulses = st.builds(Pulse, st.sampled_from(["left", "right"]), st.integers(0, 999), st.integers(1, 999), st.floats(0, 1))
items = st.one_of(
    st.builds(Tick, stamps),
    st.builds(GoTo, stamps, st.text()),
    st.builds(Cancel, stamps),
    st.builds(SignsRead, stamps, st.tuples(st.builds(Sign, st.text(), st.booleans(), st.floats(-4, 4)))),
    st.builds(Followed, stamps, st.just(Way((Step("turn", 0.1, "left", "door"),), (1.0, 2.0), ((3.0, 0.3),), SPOT))),
    st.builds(Followed, stamps, st.none(), st.just(Refusal("fits_several", SPOT))),
    st.builds(FootImu, *imu),
    st.builds(BodyImu, *imu),
    st.builds(Cue, stamps, st.text(), st.text(), st.lists(pulses).map(tuple), st.sampled_from(Priority), stamps),
    st.builds(
        CameraFrame,
        stamps,
        st.none() | st.builds(ColourImage, st.just(LENS), st.binary()),
        st.none() | st.builds(DepthImage, st.just(LENS), arrays(np.uint16, (3, 4))),
    ),
)


def exact(value):
    if dataclasses.is_dataclass(value):
        return type(value), [exact(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return (value.dtype, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def written(path, contents, header=None):
    with LogWriter(path, header or LogHeader()) as log:
        for item in contents:
            log.write(item)
    return path


def walk(seconds):
    rng = np.random.default_rng(0)
    for t_ns in range(0, seconds * 10**9, 10**8):
        yield Tick(t_ns)
        yield FootImu(t_ns + np.arange(4) * 5_000_000, *rng.normal(size=(2, 4, 3)))
        yield CameraFrame(t_ns, ColourImage(LENS, b"jpeg"), DepthImage(LENS, rng.integers(0, 9999, (3, 4), np.uint16)))


@given(st.lists(items, max_size=8))
def test_items_come_back_exactly_and_in_order(tmp_path_factory, contents):
    log = read_log(written(tmp_path_factory.getbasetemp() / "exact.mcap", contents))
    assert [exact(item) for item in log] == [exact(item) for item in contents]
    assert log.complete


def test_every_reading_has_a_topic():
    assert set(typing.get_args(Reading | Report)) <= {CameraFrame, *topics.JSON_TOPICS, *topics.IMU_TOPICS}


def test_the_header_and_poses_come_back(tmp_path):
    path, pose = tmp_path / "walk.mcap", rigid(Rotation.random(rng=1).as_matrix(), (1, 2, 3))
    header = LogHeader(Settings(mount="head"), site_beside(path, tmp_path / "sites/école"), True, saved_places=(SPOT,))
    with LogWriter(path, header, durable=True) as writer:
        writer.write_pose("truth", 7, pose)
    log = read_log(path)
    (back,) = log
    assert (log.header, header.site, back.name, back.t_ns) == (header, "sites/école", "truth", 7)
    np.testing.assert_allclose(back.site_from_camera, pose, atol=1e-12)


@given(st.floats(0.02, 0.97), st.sampled_from([b"", bytes(4096), b"\xff" * 4096]))
def test_a_log_cut_anywhere_gives_what_came_before(tmp_path_factory, share, tail):
    path, whole = tmp_path_factory.getbasetemp() / "cut.mcap", list(walk(3))
    data = written(path, whole).read_bytes()
    path.write_bytes(data[: int(share * len(data))] + tail)
    log = read_log(path)
    back = [exact(item) for item in log]
    assert back == [exact(item) for item in whole[: len(back)]]
    assert len(back) == len(whole) or not log.complete
    assert share < 0.5 or back


def test_a_power_cut_loses_under_a_second(tmp_path):
    with LogWriter(tmp_path / "live.mcap", LogHeader()) as writer:
        for item in walk(5):
            writer.write(item)
        assert list(read_log(tmp_path / "live.mcap"))[-1].t_ns >= 4.4e9


@given(st.floats(0.02, 0.99), st.integers(1, 255))
def test_a_flipped_byte_never_gives_a_wrong_item(tmp_path_factory, share, flip):
    path, whole = tmp_path_factory.getbasetemp() / "flipped.mcap", list(walk(3))
    data = bytearray(written(path, whole).read_bytes())
    data[int(share * len(data))] ^= flip
    path.write_bytes(data)
    log = read_log(path)
    back = [exact(item) for item in log]
    assert back == [exact(item) for item in whole[: len(back)]]
    assert len(back) == len(whole) or not log.complete


def test_a_lost_chunk_ends_the_log(tmp_path):
    path = written(tmp_path / "walk.mcap", walk(3))
    data = bytearray(path.read_bytes())
    with path.open("rb") as file:
        data[make_reader(file).get_summary().chunk_indexes[2].chunk_start_offset] = 0x7F
    path.write_bytes(data)
    log = read_log(path)
    assert list(log)[-1].t_ns <= 1.1e9
    assert not log.complete


def test_other_readers_find_standard_schemas_and_an_index(tmp_path):
    cue = Cue(0, "turn", "Turn left.", (Pulse("left", 0, 100, 1.0),), Priority.TURN, 1)
    with written(tmp_path / "walk.mcap", [*walk(1), cue]).open("rb") as file:
        schemas = {channel.topic: schema for schema, channel, _ in make_reader(file).iter_messages()}
    names = [schemas[topic].name for topic in ("/foot/imu", topics.DEPTH, topics.COLOUR, topics.SPEECH)]
    assert names == ["sensor_msgs/msg/Imu", "foxglove.RawImage", "foxglove.CompressedImage", "foxglove.Log"]
    assert json.loads(schemas["/cue"].data)["properties"]["vibration"]["items"]["type"] == "object"


def foreign(path, metadata):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        writer.add_metadata("handrail", metadata)
        for number, (topic, data) in enumerate([("/later", b"?"), ("/tick", b'{"t_ns": 5, "later": 1}')], 1):
            writer.add_message(writer.register_channel(topic, "json", 0), 5, data, 5, number)
        writer.finish()
    return path


def test_unknown_topics_fields_and_settings_are_passed_over(tmp_path):
    log = read_log(foreign(tmp_path / "a.mcap", {"format": "1", "settings": '{"mount": "head", "retired": 1}'}))
    assert (log.header.settings.mount, list(log)) == ("head", [Tick(5)])


def test_newer_and_foreign_files_are_refused_with_the_reason(tmp_path):
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        read_log(foreign(tmp_path / "a.mcap", {"format": "2"}))
    with pytest.raises(InputError, match="damaged header"):
        read_log(foreign(tmp_path / "a.mcap", {"format": "1", "settings": "[1]"}))
    for contents in (b"", b"t,x,y\n1,2,3\n"):
        (tmp_path / "b.mcap").write_bytes(contents)
        with pytest.raises(InputError, match="not a Handrail log"):
            read_log(tmp_path / "b.mcap")


def released_items():
    return [
        Tick(1),
        FootImu(np.array([2, 3]), np.full((2, 3), 9.81), np.full((2, 3), -0.1)),
        BodyImu(np.array([4]), np.ones((1, 3)), np.zeros((1, 3))),
        CameraFrame(5, ColourImage(LENS, b"jpeg"), DepthImage(LENS, np.arange(12, dtype=np.uint16).reshape(3, 4))),
        GoTo(6, "café"),
        Cue(7, "turn", "Turn left.", (Pulse("left", 0, 350, 0.55),), Priority.TURN, 8),
        Cancel(9),
        topics.LoggedPose("estimate", 10, rigid(np.eye(3), (1, 2, 3))),
    ]


def test_a_log_of_format_1_still_opens():
    """Never write this file again: it stands for the logs that users hold."""
    log = read_log(Path(__file__).with_name("format-1.mcap"))
    assert [exact(item) for item in log] == [exact(item) for item in released_items()]
    assert (log.header.site, log.header.settings.mount, log.complete) == ("../site", "head", True)

"""Logs from ROS 2 bags, which the rosbags library writes here, and from EuRoC folders."""

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from device.log.reader import read_log
from device.log.topics import LoggedPose
from firmware_bridge.readings import BodyImu, CameraFrame, FootImu

STORE, EPOCH_NS = get_typestore(Stores.LATEST), 1_700_000_000 * 10**9
RED = np.full((48, 64, 3), (255, 0, 0), np.uint8)


def message(kind, t_ns, frame, **fields):
    stamp = STORE.types["builtin_interfaces/msg/Time"](*divmod(EPOCH_NS + t_ns, 10**9))
    return STORE.types[f"sensor_msgs/msg/{kind}"](STORE.types["std_msgs/msg/Header"](stamp, frame), **fields)


def image(t_ns, pixels, encoding, frame="colour_optical_frame"):
    layout = {"height": 48, "width": 64, "is_bigendian": 0, "step": pixels[0].nbytes}
    return message("Image", t_ns, frame, encoding=encoding, data=pixels.view(np.uint8).ravel(), **layout)


def imu(t_ns, frame):
    vector, blank = STORE.types["geometry_msgs/msg/Vector3"], np.zeros(9)
    fields = {f"{name}_covariance": blank for name in ("orientation", "angular_velocity", "linear_acceleration")}
    fields |= {"angular_velocity": vector(0.1, 0, 0), "linear_acceleration": vector(0, 0, 9.8)}
    return message("Imu", t_ns, frame, orientation=STORE.types["geometry_msgs/msg/Quaternion"](0, 0, 0, 1), **fields)


def write_bag(path, storage=StoragePlugin.SQLITE3, depth_frame="colour_optical_frame", more=()):
    optics = {"d": np.zeros(5), "k": np.array([50.0, 0, 32, 0, 50, 24, 0, 0, 1]), "r": np.zeros(9), "p": np.zeros(12)}
    optics |= {
        "binning_x": 0,
        "binning_y": 0,
        "roi": STORE.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
    }
    metres = np.where(np.arange(64) < 60, np.full((48, 64), 1.5, np.float32), np.nan).astype(np.float32)
    topics = {
        "/cam/color/camera_info": [
            message("CameraInfo", 0, "", height=48, width=64, distortion_model="plumb_bob", **optics)
        ],
        "/cam/color/image_raw": [image(n * 200_000_000, RED, "rgb8") for n in range(3)],
        "/cam/depth/image_raw": [image(n * 100_000_000 + 3_000_000, metres, "32FC1", depth_frame) for n in range(5)],
        "/cam/imu": [imu(n * 5_000_000, "imu_link") for n in range(100)],
        "/foot/imu": [imu(n * 5_000_000, "foot") for n in range(100)],
        **{topic: [imu(0, "imu_link")] for topic in more},
    }
    with Writer(path, version=9, storage_plugin=storage) as bag:
        for topic, messages in topics.items():
            connection = bag.add_connection(topic, messages[0].__msgtype__, typestore=STORE)
            for one in messages:
                t_ns = one.header.stamp.sec * 10**9 + one.header.stamp.nanosec
                bag.write(connection, t_ns, STORE.serialize_cdr(one, one.__msgtype__))
    return path


def of_kind(path, kind):
    return [item for item in read_log(path) if isinstance(item, kind)]


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_bag_becomes_a_log_that_replays(handrail, tmp_path, storage):
    log = tmp_path / "walk.mcap"
    assert handrail("log", "assemble", "--bag", write_bag(tmp_path / "bag", storage), "-o", log).status == 0
    frames = of_kind(log, CameraFrame)
    assert [bool(frame.colour) for frame in frames] == [True, False, True, False, True]
    assert frames[0].colour.decode()[5, 5] == pytest.approx([0, 0, 255], abs=3)
    assert frames[1].depth.millimetres[0, [0, 63]].tolist() == [1500, 0]
    body, foot = of_kind(log, BodyImu)[0], of_kind(log, FootImu)[0]
    assert (body.accel_m_s2[0].tolist(), body.gyro_rad_s[0].tolist()) == ([0, -9.8, 0], [0, 0, 0.1])
    assert foot.accel_m_s2[0].tolist() == [0, 0, 9.8]
    assert handrail("replay", log).status == 0


def test_a_bag_in_doubt_is_refused_with_the_remedy(handrail, tmp_path):
    def assemble(bag, *flags):
        return handrail("log", "assemble", "--bag", bag, "-o", tmp_path / "walk.mcap", *flags)

    assert "not aligned" in assemble(write_bag(tmp_path / "a", depth_frame="depth_optical_frame")).err
    assert "--topic body=TOPIC" in assemble(bag := write_bag(tmp_path / "b", more=["/base/imu"])).err
    assert "no Imu topic" in assemble(bag, "--topic", "body=/cam/color/image_raw").err
    (tmp_path / "notes.db3").write_text("notes")
    assert [assemble(path).status for path in (tmp_path / "notes.db3", tmp_path / "nowhere", tmp_path)] == [2, 2, 2]
    assert not (tmp_path / "walk.mcap").exists()
    assert assemble(bag, "--topic", "body=/cam/imu").status == 0


def test_a_euroc_folder_gives_frames_an_imu_in_the_cameras_axes_and_the_truth(handrail, tmp_path):
    root, log = tmp_path / "mav0", tmp_path / "walk.mcap"
    files = {
        "cam0/sensor.yaml": "%YAML:1.0\nT_BS:\n  data: [0,-1,0,0.1, 1,0,0,0, 0,0,1,0, 0,0,0,1]\nresolution: [64, 48]\n"
        "intrinsics: [50, 50, 32, 24]\ndistortion_coefficients: [-0.28, 0.07, 0.0002, 1.7e-05]\n",
        "cam0/data.csv": f"#timestamp [ns],filename\r\n{EPOCH_NS},a.png\r\n",
        "imu0/sensor.yaml": f"T_BS:\n  data: {np.eye(4).ravel().tolist()}\n",
        "imu0/data.csv": f"#timestamp\n{EPOCH_NS},0.5,0,0,9.8,0,0\n",
        "state_groundtruth_estimate0/data.csv": f"{EPOCH_NS},1,2,3,1,0,0,0,0,0,0\n",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "cam0/data").mkdir()
    cv2.imwrite(str(root / "cam0/data/a.png"), RED[..., 0])
    assert handrail("log", "assemble", "--euroc", tmp_path, "-o", log).status == 0
    assert of_kind(log, CameraFrame)[0].colour.intrinsics.distortion == (-0.28, 0.07, 0.0002, 1.7e-05, 0)
    assert of_kind(log, BodyImu)[0].accel_m_s2[0].tolist() == [0, -9.8, 0]
    assert of_kind(log, LoggedPose)[0].site_from_camera[:3, 3] == pytest.approx([1.1, 2, 3])
    (root / "imu0/data.csv").write_text(f"{EPOCH_NS};0.5;0;0;9.8;0;0\n")
    assert "line 1" in handrail("log", "assemble", "--euroc", tmp_path, "-o", log).err

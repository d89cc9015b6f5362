import cv2
import numpy as np

from device.health import Health
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.readings import SECOND_NS, CameraFrame

OPTICS = Intrinsics(64, 48, 50, 50, 31.5, 23.5)


def camera_cues(health, start_s, grey, has_depth):
    """Three seconds of a camera whose colour comes on every third frame."""
    random, kinds = np.random.default_rng(start_s), []
    for number in range(10 * start_s, 10 * start_s + 30):
        t_ns, pixels = number * SECOND_NS // 10, random.integers(grey, grey + 5, (48, 64), np.uint8)
        colour = None if number % 3 != 2 else ColourImage(OPTICS, cv2.imencode(".png", pixels)[1].tobytes())
        depth = DepthImage(OPTICS, random.integers(1000, 2000, (48, 64), np.uint16) * has_depth)
        health.accepts_frame(CameraFrame(t_ns, colour, depth))
        health.prove("attitude_lost", "pod_lost", "pod_garbled", "pod_loose", "body_imu_lost")
        kinds += [cue.kind for cue in health.tick(t_ns)]
    return kinds


def test_a_camera_that_is_uncovered_in_the_dark_tells_of_the_dark():
    health = Health()
    assert camera_cues(health, 0, 100, True) == []
    assert camera_cues(health, 3, 0, False) == ["camera_covered"]
    assert camera_cues(health, 6, 0, True) == ["dark"]
    assert not health.is_blind
    assert camera_cues(health, 9, 0, False) == ["camera_covered"]
    assert health.is_blind


def test_a_camera_that_is_uncovered_in_the_light_tells_only_of_its_recovery():
    health = Health()
    camera_cues(health, 0, 100, True)
    camera_cues(health, 3, 0, False)
    assert camera_cues(health, 6, 100, True) == ["recovered"]

import cv2
import numpy as np
import pytest

from calibration.video.frames import clock_text, sharp_frames
from firmware_bridge.errors import InputError
from tests.filmed_room import views, write_video


@pytest.mark.parametrize("quarters", [0, 1, 2, -1])
def test_a_frame_is_turned_as_a_player_shows_it(tmp_path, quarters):
    upright = views()[0][0]
    video = write_video(tmp_path / "a.mov", [np.rot90(upright, -quarters)] * 2, rotation=90 * quarters)
    assert np.corrcoef(next(sharp_frames(video, 4))[1].ravel(), upright.ravel())[0, 1] > 0.9


def test_the_sharpest_of_each_slot_is_kept_under_its_own_uneven_time(tmp_path):
    sharp = views()[0][0]
    blurred = cv2.blur(sharp, (7, 1))
    video = write_video(tmp_path / "a.mp4", [blurred, sharp, blurred, blurred, sharp], [0, 0.033, 0.1, 2.0, 2.21])
    assert [t_ns for t_ns, _ in sharp_frames(video, 4)] == [33_000_000, 2_210_000_000]


def test_a_large_portrait_frame_is_shrunk(tmp_path):
    video = write_video(tmp_path / "a.mp4", [np.zeros((720, 1280, 3), np.uint8)] * 2, rotation=-90)
    assert next(sharp_frames(video, 4))[1].shape == (640, 360, 3)


@pytest.mark.parametrize("content", [b"", b"not a video", b"ffconcat version 1.0\nfile other.mp4\n"])
def test_what_is_not_a_video_is_refused(tmp_path, content):
    write_video(tmp_path / "other.mp4", [views()[0][0]] * 2)
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match="not a video"):
        list(sharp_frames(tmp_path / "a.mp4", 4))


def test_times_read_as_a_player_shows_them():
    assert [clock_text(round(t_s * 1e9)) for t_s in (0, 59.97, 65.5)] == ["0:00.0", "1:00.0", "1:05.5"]

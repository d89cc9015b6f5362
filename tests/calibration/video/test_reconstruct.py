import numpy as np

from calibration.site_build.work import Work
from calibration.video.film import film_of_video
from calibration.video.reconstruct import reconstruct
from tests.filmed_room import views, write_video


def test_a_covered_lens_is_reported_by_its_time_after_more_frames_are_tried(tmp_path):
    images = [colour for colour, _ in views()[:14]]
    images += [np.zeros_like(images[0])] * 12
    times_s = [*np.arange(14) / 4, *(3.5 + np.arange(12) / 10)]
    film = film_of_video(write_video(tmp_path / "hall.mp4", images, times_s), work := Work(tmp_path / "site"))
    found = reconstruct(film, work)
    assert [piece.name for piece in found.pieces] == ["hall.mp4 from 0:00.0 to 0:03.2"]
    assert found.frames_total > len(film.first_choice())
    (problem,) = found.problems
    assert problem.startswith("hall.mp4 from 0:03.2 to 0:04.6 could not be reconstructed")

import numpy as np

from device.rooms.smoothing import RoomFilter, likeliest_rooms


def frames(labels, rooms=5):
    return np.eye(rooms)[labels] * 0.97


def live(chances):
    rooms, answers = RoomFilter(chances.shape[1]), []
    for frame in chances:
        rooms.add(frame)
        answers.append(rooms.room)
    return answers


def test_one_stray_frame_names_no_other_room():
    walk = frames([0] * 8 + [3] + [0] * 8)
    assert likeliest_rooms(walk) == [0] * 17
    assert set(live(walk)) <= {0, None}
    assert live(walk)[-6:] == [0] * 6


def test_a_new_room_is_named_within_three_frames_and_dated_exactly_with_hindsight():
    walk = frames([0] * 8 + [1] * 8)
    assert live(walk)[10:] == [1] * 6
    assert likeliest_rooms(walk) == [0] * 8 + [1] * 8


def test_confident_labels_that_keep_changing_are_an_unknown_place():
    walk = frames([0] * 8 + [1, 2, 3, 4, 2, 1, 3, 1, 4, 2])
    assert set(live(walk)[9:]) == set(likeliest_rooms(walk)[9:]) == {None}


def test_a_steady_label_that_fits_badly_is_an_unknown_place_too():
    walk = frames([2] * 40) * 0.3
    assert set(live(walk)) == set(likeliest_rooms(walk)) == {None}


def test_one_frame_is_not_enough_even_where_there_is_one_room():
    assert live(frames([0, 0, 0], rooms=1)) == [None, 0, 0]

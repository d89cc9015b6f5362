import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from calibration.sensors import lens, mounting
from calibration.sensors.procedure import STEPS, Procedure, summary
from device.calibration import FILE_NAME, fitted, load_calibration
from device.daemon.config import Config
from device.geometry import GRAVITY_M_S2
from device.settings import Settings
from firmware_bridge.calibrated import Corrector, Drive
from firmware_bridge.driver import HardwareError
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame
from tests.calibration.sensors.scripted import SIDES, Technician

CONFIG, SEED = Config(), 7
GOALS = {
    "gyro bias, deg/s": 0.05,
    "accel scale, %": 0.5,
    "foot gain, %": 0.5,
    "focal length, %": 0.5,
    "mounting, deg": 1,
    "time offset, ms": 5,
    "stride, %": 3,
}


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    folder, technician = tmp_path_factory.mktemp("state"), Technician(SEED)
    assert Procedure(technician, folder, CONFIG).run() == []
    return folder, technician


@pytest.fixture
def state(calibrated, tmp_path):
    shutil.copy(calibrated[0] / FILE_NAME, tmp_path)
    return tmp_path


def stored(folder):
    return load_calibration(folder, CONFIG.hardware)


def assert_meets_goals(technician, folder):
    assert {name: error for name, error in technician.errors(stored(folder)).items() if error > GOALS[name]} == {}


def test_planted_errors_are_recovered(calibrated):
    folder, technician = calibrated
    assert_meets_goals(technician, folder)
    assert "good enough to use" in technician.heard[-1]
    assert summary(folder, CONFIG) == "every step is good"
    wearer = fitted(Settings(), stored(folder))
    assert wearer.wearer_height_m == technician.height_cm / 100
    assert wearer.step_m == pytest.approx(technician.stride_m / 2, rel=0.03)
    assert fitted(Settings(step_m=0.5), stored(folder)).step_m == 0.5


def test_applying_the_result_gives_back_the_truth(calibrated):
    known, technician = stored(calibrated[0]), Technician(SEED)
    up = np.tile(np.array([0.6, -0.8, 0]) * GRAVITY_M_S2, (2000, 1))
    rate = np.tile([0.1, 0.3, -0.2], (2000, 1))
    raw = technician.chips["camera"].measure(*map(technician.camera_from_imu.inv().apply, (up, rate)))
    late = CameraFrame(round((5 + technician.camera.delay_s) * SECOND_NS), None, None)
    samples, frame = Corrector(known)([BodyImu(np.arange(2000), *raw), late])
    assert samples.accel_m_s2.mean(axis=0) == pytest.approx(up[0], abs=0.08)
    assert samples.gyro_rad_s.mean(axis=0) == pytest.approx(rate[0], abs=0.01)
    assert frame.t_ns == pytest.approx(5 * SECOND_NS, abs=5e6)
    for side in SIDES:
        technician.buzz(known.pulses([Drive(side, 0, 50, 0.55)]))
        assert technician.ask("Left, centre") == side


def test_a_run_that_is_cut_short_carries_on_and_an_imu_on_its_side_is_found(tmp_path):
    class Interrupted(Technician):
        def say(self, text):
            if text.startswith("Step 4 of 9"):
                raise KeyboardInterrupt
            super().say(text)

    technician = Interrupted(11)
    technician.camera_from_imu *= Rotation.from_euler("xz", (180, 90), degrees=True)
    with pytest.raises(KeyboardInterrupt):
        Procedure(technician, tmp_path, CONFIG).run()
    with pytest.raises(InputError, match="not measured yet: mounting, foot-gyro"):
        summary(tmp_path, CONFIG)
    technician.heard.clear()
    assert Procedure(technician, tmp_path, CONFIG).run() == []
    assert technician.heard[0] == "Step 1 of 6: the camera's mounting."
    assert_meets_goals(technician, tmp_path)


def after(words, change):
    """A technician who, on hearing these words, does something wrong."""

    class Careless(Technician):
        def say(self, text):
            super().say(text)
            if words in text:
                change(self)

    return Careless(SEED)


def loose_imu(technician):
    technician.camera_from_imu *= Rotation.from_euler("x", 12, degrees=True)


def fails(_):
    raise HardwareError("camera", "it gives no pictures", "check its cable")


@pytest.mark.parametrize(
    ("step", "words", "change", "told"),
    [
        ("gyro", "Do not touch", lambda t: setattr(t, "holds_it", True), "It moved"),
        ("gyro", "Do not touch", fails, "check its cable"),
        ("foot-gyro", "Do not touch", lambda t: t.chips["foot sensor"].bias_deg_s.fill(40), "Replace"),
        ("foot-accel", "5 to go", lambda t: t._sides.__setitem__(-1, np.ones(3)), "never lay in the position"),
        ("foot-accel", "Last, prop", lambda t: t.chips["foot sensor"].bias_m_s2.fill(1), "last position is"),
        ("foot-gain", "Tip it from", lambda t: setattr(t, "tips_it", False), "not tipped enough"),
        ("foot-gain", "Tip it from", lambda t: t.chips["foot sensor"].gyro_response.__imul__(1.1), "replace it"),
        ("lens", "Move to the left", lambda t: setattr(t, "sees_board", False), "cannot see the board"),
        ("mounting", "edge", lambda t: t._swing.__imul__(0.03), "do not settle it"),
        ("mounting", "steering wheel", loose_imu, "disagree"),
        ("wearer", "Walk twenty", lambda t: t._walk.__setitem__(0, None), "too few straight strides"),
        ("motors", "Now", lambda t: t.faintest.update(left=0.9), "left motor is too faint"),
        ("motors", "Now", lambda t: t.faintest.update(right=2), "Nothing was felt at the right"),
    ],
)
def test_a_poor_result_is_refused_and_the_last_good_one_stays(state, monkeypatch, step, words, change, told):
    monkeypatch.setattr(lens, "PATIENCE_S", 5)
    monkeypatch.setattr(mounting, "MOVE_S", 7)
    before, technician = (state / FILE_NAME).read_bytes(), after(words, change)
    assert Procedure(technician, state, CONFIG).run([step]) == [step]
    assert told in technician.heard[-1]
    assert "last good result stays" in technician.heard[-1]
    assert (state / FILE_NAME).read_bytes() == before


def test_a_bent_board_is_refused(state):
    technician = Technician(SEED)
    technician.camera.bow_m = np.array([0.007, 0])
    assert Procedure(technician, state, CONFIG).run(["lens"]) == ["lens"]
    assert "board is bent" in technician.heard[-1]


def test_a_step_waits_for_those_that_it_needs(tmp_path):
    technician = Technician(SEED)
    assert Procedure(technician, tmp_path, CONFIG).run(["mounting"]) == list(STEPS)
    assert "First calibrate the camera's gyroscope and the lens." in technician.heard
    assert not (tmp_path / FILE_NAME).exists()


def skipping(technician):
    technician.ask = lambda _: "skip"
    return technician


def test_another_camera_or_wearer_needs_its_steps_again(state):
    assert Procedure(skipping(Technician(SEED)), state, CONFIG).run() == []
    swapped = skipping(Technician(SEED))
    swapped.camera.stated = replace(swapped.camera.stated, cx=321)
    assert Procedure(swapped, state, CONFIG).run() == ["gyro", "accel", "lens", "mounting"]
    taller = Config(wearer=Settings(wearer_height_m=2.05))
    assert Procedure(skipping(Technician(SEED)), state, taller).run() == ["wearer"]
    assert math.isclose(fitted(taller.wearer, stored(state)).wearer_height_m, 2.05)


def test_a_damaged_file_is_told_and_kept_aside(state):
    (state / FILE_NAME).write_bytes(damaged := (state / FILE_NAME).read_bytes()[:300])
    technician = Technician(SEED)
    assert Procedure(technician, state, CONFIG).run(["motors"]) == list(STEPS)[:-1]
    assert "is damaged" in technician.heard[0]
    assert (state / "calibration.unusable").read_bytes() == damaged
    assert stored(state).motors

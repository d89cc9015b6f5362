from dataclasses import replace

import pytest

from device.daemon.config import Config, State
from device.daemon.kept import keep, recalled, recalled_settings
from device.daemon.post import Device
from device.dialogue.messages import Kept
from device.settings import Settings
from device.site.model import Place

SPOT = Place("saved place 1", "ground", 1.5, -2.0)
KEPT = Kept(Settings(units="feet", words_per_minute=260), (SPOT,))


@pytest.fixture
def device(tmp_path):
    return Device(State(tmp_path), Config(), None, survey="survey-a", grids={"ground": "floor-1"}, mailboxes={})


def test_choices_last_until_a_technician_changes_the_same_setting(device):
    assert recalled(device) == (Kept(Settings()), None)
    keep(device, KEPT)
    assert recalled(device) == (KEPT, None)
    edited = replace(device, config=Config(wearer=Settings(units="steps", mount="head")))
    assert recalled_settings(edited) == Settings(units="steps", mount="head", words_per_minute=260)


def test_saved_places_belong_to_their_survey_and_follow_a_renamed_floor(device):
    keep(device, KEPT)
    for elsewhere in (replace(device, survey="survey-b"), replace(device, survey="", grids={})):
        assert recalled(elsewhere)[0] == Kept(KEPT.settings)
        keep(elsewhere, Kept(Settings()))
        keep(elsewhere, Kept(KEPT.settings))
    assert recalled(replace(device, grids={"lobby": "floor-1"}))[0].saved_places == (replace(SPOT, floor="lobby"),)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"format": 2}',
        b"\xff\xfe",
        b"[" * 9999,
        b'{"format": 1, "choices": {"volume": {"value": 0, "replaces": 6}}}',
    ],
)
def test_a_file_that_cannot_be_read_is_told_of_and_never_overwritten(device, content):
    device.state.wearer.write_bytes(content)
    kept, error = recalled(device)
    assert (kept, recalled_settings(device)) == (Kept(Settings()), Settings())
    assert "wearer.json" in str(error)
    keep(device, KEPT)
    assert (device.state.folder / "wearer.unreadable").read_bytes() == content
    assert recalled(device) == (KEPT, None)

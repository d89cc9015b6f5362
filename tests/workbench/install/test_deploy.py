import errno
import os
import shutil
import sys
from multiprocessing import get_context

import pytest

from device.daemon.config import STANDARD_STATE, Config, State
from device.site.store import load_site, save_site
from firmware_bridge.errors import InputError
from tests.site_surveys import made_up_site
from workbench.install.deploy import deploy


@pytest.fixture
def state(tmp_path):
    (state := State(tmp_path / "card" / STANDARD_STATE.relative_to("/"))).sites.mkdir(parents=True)
    state.settings.touch()
    return state


def saved(folder, place):
    save_site(made_up_site(places=[(place, 1, 1)]), folder)
    return folder


def places_on(state):
    return [load_site(folder).places[0].name for folder in state.site_folders(Config())]


def test_sites_are_added_and_replaced_and_only_what_the_device_needs_is_copied(tmp_path, state, handrail):
    (saved(tmp_path / "old/école 2", "hall") / "plan.png").touch()
    assert handrail("deploy", tmp_path / "old/école 2", "--to", tmp_path / "card").status == 0
    deploy(saved(tmp_path / "library", "desk"), state)
    state.settings.write_text('site = "library"')
    result = handrail("deploy", saved(tmp_path / "new/école 2", "gym"), "--to", state.folder)
    assert "will not use it" in result.out
    assert places_on(state) == ["desk", "gym"]
    assert load_site(state.sites / ".école 2.old").places[0].name == "hall"
    assert not list(state.sites.rglob("plan.png"))


@pytest.mark.parametrize("damage", ["site.toml", "survey-*/floor-1.npz", "survey-*/manifest.json"])
def test_a_damaged_site_is_refused_with_the_reason(tmp_path, state, handrail, damage):
    deploy(saved(tmp_path / "old/library", "desk"), state)
    (path,) = saved(tmp_path / "library", "gym").glob(damage)
    path.write_bytes(path.read_bytes()[:-9] + b"[")
    result = handrail("deploy", tmp_path / "library", "--to", state.folder)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert path.name in result.err
    assert (places_on(state), len(list(state.sites.iterdir()))) == (["desk"], 1)


def test_a_folder_that_is_no_device_is_left_alone(tmp_path, handrail):
    result = handrail("deploy", saved(tmp_path / "library", "desk"), "--to", tmp_path)
    assert (result.status, [path.name for path in tmp_path.iterdir()]) == (2, ["library"])
    assert "not installed" in result.err


def test_a_full_card_keeps_the_old_site(tmp_path, state, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    deploy(saved(tmp_path / "old/library", "desk"), state)
    source = saved(tmp_path / "library", "gym")
    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(InputError, match="No space"):
        deploy(source, state)
    assert (places_on(state), len(list(state.sites.iterdir()))) == (["desk"], 1)


def die_at(step, source, state):
    """Before that many changes to the disk."""
    steps = iter(range(step))

    def audit(event, _):
        if event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "shutil.copyfile") and next(steps, None) is None:
            os._exit(9)

    sys.addaudithook(audit)
    deploy(source, state)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_death_at_any_step_leaves_one_whole_site(tmp_path, state, monkeypatch):
    monkeypatch.setattr(os, "sync", lambda: None)
    old, new, found = saved(tmp_path / "old/library", "desk"), saved(tmp_path / "library", "gym"), []
    for step in range(99):
        deploy(old, state)
        (child := get_context("fork").Process(target=die_at, args=(step, new, state))).start()
        child.join()
        found += places_on(state)
        if child.exitcode == 0:
            break
    assert len(found) == step + 1 > 5
    assert found == sorted(found)
    assert (found[0], found[-2]) == ("desk", "gym")

import pytest

from workbench.cli.main import main


def test_a_stage_without_its_recordings_is_skipped_and_the_next_is_measured(tmp_path, capfd):
    assert main(["bench", "--data", str(tmp_path), "--only", "foot", "--only", "log", "--only", "guide"]) == 0
    _, foot, log, *guide = capfd.readouterr().out.splitlines()
    assert "skipped" in foot
    assert "healthy_left" in foot
    assert f"not in {tmp_path}" in log
    assert [line.split()[0] for line in guide] == ["plan", "plan", "guide:"]


@pytest.mark.parametrize("option", ["--data", "--log"])
def test_a_path_that_is_not_there_is_refused_before_anything_runs(option, tmp_path, capfd):
    assert main(["bench", option, str(tmp_path / "absent")]) == 2
    printed = capfd.readouterr()
    assert not printed.out
    assert "absent" in printed.err

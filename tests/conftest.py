import os

# As the command does, before NumPy loads.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1", ORT_DISABLE_TELEMETRY="1")

from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from workbench.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).resolve().parents[2] / "shared/data"
    if not folder.is_dir():
        pytest.skip("the real recordings are other people's and are not in the repository: ../shared/data is absent")
    return folder


@pytest.fixture
def handrail(capsys):
    """Run the command in this process; gives its `status`, `out` and `err`."""

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run

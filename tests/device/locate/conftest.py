import pytest

from calibration.visual.build import build_visual_map
from tests.papered_rooms import paper, survey


@pytest.fixture(scope="session")
def faces():
    return paper(0)


@pytest.fixture(scope="session")
def shots(faces, tmp_path_factory):
    return survey(faces, tmp_path_factory.mktemp("survey"))


@pytest.fixture(scope="session")
def visual(shots):
    return build_visual_map(shots)

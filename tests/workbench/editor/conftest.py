import pytest

from tests.edited_sites import write_site


@pytest.fixture
def folder(tmp_path):
    return write_site(tmp_path / "site")

import pytest

from tests.blame.repository import start_repository


@pytest.fixture(autouse=True)
def repository(home):
    start_repository()

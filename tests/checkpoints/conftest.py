import pytest

from tests.checkpoints.shop import Shop


@pytest.fixture
def shop(home):
    return Shop(home / "shop")

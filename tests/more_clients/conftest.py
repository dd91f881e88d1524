import pytest

from tests.clients.lab import CLIENTS, Lab
from tests.more_clients.chat_model import ChatHandler


@pytest.fixture
def lab(home):
    assert (CLIENTS / "agents").is_dir(), "Run this suite with .ci/more-clients."
    lab = Lab(home)
    lab.mock.RequestHandlerClass = ChatHandler
    yield lab
    lab.close()

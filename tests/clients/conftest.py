import pytest

from tests.clients.lab import CLIENTS, Lab


@pytest.fixture
def lab(home):
    assert (CLIENTS / "agents").is_dir(), "Run this suite with .ci/clients."
    lab = Lab(home)
    yield lab
    lab.close()
    # A client may mend a refused request and try again, so its success is no proof.
    assert not lab.mock.refusals

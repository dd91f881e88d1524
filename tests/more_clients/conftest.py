from tests.clients.conftest import lab

__all__ = ["lab"]

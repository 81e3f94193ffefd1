import pytest
from support.curves import Lab


@pytest.fixture
def server(start_server):
    return start_server(http=True)


@pytest.fixture
def lab(server):
    return Lab(server.address)

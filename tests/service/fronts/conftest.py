import pytest
from support.http_client import HttpClient


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True, http=True)


@pytest.fixture
def gateway(server):
    return HttpClient(server.http)

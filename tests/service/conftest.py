import pytest


@pytest.fixture(params=["sqlite", "replicas"])
def servers(request, start_server):
    """Two servers of one store. On SQLite they are the same one."""
    if request.param == "sqlite":
        return [start_server()] * 2
    url = request.getfixturevalue("postgres").new_database()
    return [start_server(postgres=url) for _ in range(2)]

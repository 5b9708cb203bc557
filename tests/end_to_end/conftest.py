import pytest

from support.servers import TINY, Server, run_job


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with two workers for the whole session. Leave no job running or shared."""
    server = Server(tmp_path_factory.mktemp("server"), workers=2)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def api(server):
    """The administrator's HTTP client for that server."""
    with server.client() as client:
        yield client


@pytest.fixture(scope="session")
def tiny_job(api):
    """The path of a finished job there, to read and not to change."""
    return f"/v1/jobs/{run_job(api, TINY)['id']}"


@pytest.fixture
def start_server(tmp_path):
    """Start servers of the test's own, by default on one data folder and with one worker."""
    started = []

    def start(data_dir=None, **settings):
        started.append(Server(data_dir or tmp_path / "data", **{"workers": 1, **settings}))
        return started[-1]

    yield start
    for server in started:
        server.stop()

import json
import shutil
import socket
import subprocess
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from seqplan_service.errors import UnavailableError
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.storage import open_storage
from support.servers import eventually

TOOLS = Path(__file__).parents[3] / ".tools" / "bin"
KEYS = {"s3_access_key": "tester", "s3_secret_key": "not-a-secret", "s3_region": "us-east-1"}


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The settings of a real S3 server on loopback."""
    weed = shutil.which("weed") or shutil.which("weed", path=TOOLS)
    if weed is None:
        pytest.skip("needs seaweedfs's `weed`")
    folder = tmp_path_factory.mktemp("s3")
    credentials = [{"accessKey": KEYS["s3_access_key"], "secretKey": KEYS["s3_secret_key"]}]
    identity = {"name": "tester", "credentials": credentials, "actions": ["Admin", "Read", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [
        *(weed, "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"),
        *("-master.telemetry=false", "-master.raftHashicorp", "-master.volumeSizeLimitMB=16"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    given = {"s3_endpoint": f"http://127.0.0.1:{ports['s3.port']}", **KEYS}

    def takes_writes():
        assert server.poll() is None, (folder / "log").read_text()[-2000:]
        with suppress(UnavailableError):
            open_storage(ServiceSettings(store="s3://lab", **given)).write("first", {"file": b"1"})
            return True

    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        eventually(takes_writes, seconds=60)
        # For its first 15 s it holds back all volumes but one, and parallel writes can then fail.
        eventually(lambda: len(list(folder.glob("*.dat"))) > 2, seconds=60)
        eventually(takes_writes, seconds=60)
        yield given
    finally:
        server.kill()
        server.wait()


@pytest.fixture(params=["disk", "s3"])
def settings(request, tmp_path):
    if request.param == "disk":
        return ServiceSettings(data_dir=tmp_path, workers=1)
    store = f"s3://lab/{uuid.uuid4().hex}"
    return ServiceSettings(
        data_dir=tmp_path, workers=1, store=store, **request.getfixturevalue("s3")
    )


@pytest.fixture
def storage(settings):
    storage = open_storage(settings)
    storage.prepare()
    return storage

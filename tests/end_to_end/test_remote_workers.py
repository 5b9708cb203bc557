import shutil
import subprocess
import sys

import pytest
from distributed import Client

from seqplan_service.cluster.keys import generate
from seqplan_service.cluster.local import LocalCluster
from support.servers import TINY, eventually, submit, wait_for

# With a process namespace too, everything inside ends when its first process does.
APART = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
ANOTHER_VERSION = (
    "from seqplan_workers.engine import version\nversion.versions()['seqplan'] = '0.0.1'"
)


def test_a_worker_needs_no_shared_folder_or_network(tmp_path, pytestconfig):
    cable = [*APART, "ip", "link", "add", "near", "type", "veth", "peer", "name", "far"]
    if not shutil.which("unshare") or subprocess.run(cable, capture_output=True).returncode:
        pytest.skip("may not make network namespaces here")
    command = [*APART, sys.executable, "-m", "tests.end_to_end.remote_workers", tmp_path]
    ran = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-4000:]


def test_an_external_cluster_admits_only_its_keys_and_the_same_version(tmp_path, start_server):
    cluster = LocalCluster(tmp_path / "keys", workers=0, worker_memory=None)
    cluster.start()
    workers, keys = [], cluster.keys

    def join(*options):
        tls = ["--tls-ca-file", keys.ca_file, "--tls-cert", keys.cert, "--tls-key", keys.key]
        local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-nanny"]
        command = [sys.executable, "-m", "dask", "worker", address, *tls, *local, *options]
        workers.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return workers[-1]

    try:
        address = eventually(lambda: cluster.address)
        stranger = generate(tmp_path / "other")._replace(ca_file=keys.ca_file)
        with pytest.raises(OSError, match=r"connect|TLS|SSL"):
            Client(address, security=stranger.security(), timeout=1, set_as_default=False)

        given = {"tls_ca_file": keys.ca_file, "tls_cert": keys.cert, "tls_key": keys.key}
        with start_server(scheduler=address, **given).client() as api:
            job = submit(api, TINY)
            _, log = join("--preload", ANOTHER_VERSION).communicate(timeout=120)
            assert "A worker was refused: it has seqplan 0.0.1" in log

            def waiting():
                return api.get(f"/v1/jobs/{job['id']}").json()["waiting"] or ""

            eventually(lambda: "Waiting for a worker. A worker was refused" in waiting())
            join()
            assert wait_for(api, job["id"])["state"] == "succeeded"
    finally:
        for worker in workers:
            worker.kill()
            worker.communicate()
        cluster.stop()

import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from seqplan_service.errors import DamagedError, StartError, UnavailableError
from seqplan_service.service import Service
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.groups import StoredPrepared, decode_prepared, encode_prepared
from seqplan_service.store.paths import dataset_path, job_path
from seqplan_service.store.storage import DiskStorage, open_storage
from support.running import ANA, assert_as_if_undisturbed, spec, succeeded


def test_files_are_written_replaced_listed_and_removed(storage):
    storage.write("jobs/a", {"one": b"1", "deep/two": b"22"})
    storage.write("jobs/ab", {"one": b"other"})
    storage.write("jobs/a", {"one": b"111"})
    assert storage.read("jobs/a/one") == b"111"
    assert storage.sizes("jobs/a") == {"one": 3, "deep/two": 2}
    storage.remove("jobs/a")
    storage.remove("jobs/a")
    assert storage.sizes("jobs/a") == {}
    assert storage.sizes("jobs/ab") == {"one": 5}


def test_a_folder_that_was_there_keeps_its_contents_and_shows_nothing_to_others(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "partial").mkdir()
    storage = DiskStorage(tmp_path)
    storage.prepare()
    for path in (job_path("a"), dataset_path("a")):
        storage.write(path, {"one": b"1"})
        assert (tmp_path / path).parent.stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "partial").exists()


def test_a_prepared_model_comes_back_as_it_was(storage):
    prepared = {
        "matrix": np.arange(6, dtype=np.float32).reshape(2, 3),
        "zeros": np.zeros(4, dtype=np.int64),
        "flags": np.array([False, False]),
        "scalar": np.array(0.25),
        "gaps": np.array([np.nan]),
        "empty": np.zeros((0, 3)),
    }
    texts = {"text": np.array("a batch"), "names": np.array(["α", ""])}
    storage.write("job", encode_prepared("prepared/p", "p", prepared | texts))
    with storage.group("job/prepared/p") as group:
        found = decode_prepared(group)
    for name, array in prepared.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
        assert found[name].flags.writeable
    assert {name: found[name].tolist() for name in texts} == {"text": "a batch", "names": ["α", ""]}


@pytest.mark.parametrize("lost", ["zeros/c.0", "zeros/zarr.json", "p/zarr.json"])
def test_a_lost_file_is_an_error_and_never_zeros(storage, lost):
    files = encode_prepared("prepared/p", "p", {"zeros": np.zeros(4)})
    storage.write("job", {name: body for name, body in files.items() if not name.endswith(lost)})
    with pytest.raises(DamagedError, match="lost"), storage.group("job/prepared/p") as group:
        decode_prepared(group)


def test_a_stored_model_reads_only_the_arrays_that_are_wanted(storage):
    files = encode_prepared("prepared/p", "p", {"kept": np.arange(3), "zeros": np.zeros(4)})
    del files["prepared/p/zeros/c.0"]
    storage.write("job", files)
    stored = StoredPrepared(storage, "job/prepared/p")
    assert list(stored) == ["kept", "zeros"]
    assert "other" not in stored
    assert stored["kept"].tolist() == [0, 1, 2]
    assert stored["kept"] is stored["kept"]
    with pytest.raises(DamagedError, match="lost"):
        stored["zeros"]


def test_a_job_runs_is_read_and_is_deleted(settings, storage):
    with Service(settings) as service:
        job = succeeded(service, service.jobs.submit(ANA, spec(keep_counts=1)))
        assert_as_if_undisturbed(service, job)
        with service.database.read() as connection:
            kept = connection.execute("SELECT body FROM documents").fetchall()
        stored = sum(storage.sizes(f"jobs/{job.id}").values())
        assert job.disk_bytes == stored + sum(len(body.encode()) for (body,) in kept)
        before = service.health().tasks_done
        assert service.results.counts(ANA, job.id, 1, 0).matrix.shape == (30, 300)
        assert service.health().tasks_done == before
        service.jobs.delete(ANA, job.id)
        assert storage.sizes(f"jobs/{job.id}") == {}


def test_a_file_is_synced_before_it_is_named_and_its_folders_after(tmp_path, monkeypatch):
    storage, target, synced = DiskStorage(tmp_path), tmp_path / "jobs/a/file", {}
    storage.prepare()
    monkeypatch.setattr(
        os, "fsync", lambda fd: synced.update({os.fstat(fd).st_ino: target.exists()})
    )
    storage.write("jobs/a", {"file": b"1"})
    folders = {Path(folder).stat().st_ino: True for folder in target.parents[:3]}
    assert synced == {target.stat().st_ino: False, **folders}


def test_a_store_that_is_away_is_unavailable_and_not_damaged(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # ours, and not listening
        endpoint = f"http://127.0.0.1:{silent.getsockname()[1]}"
        keys = {"s3_access_key": "a", "s3_secret_key": "b"}
        bucket = open_storage(ServiceSettings(store="s3://lab", s3_endpoint=endpoint, **keys))
        for storage in (bucket, DiskStorage(tmp_path / "not-mounted")):
            with pytest.raises(UnavailableError) as refusal:
                storage.write("jobs/a1b2c3", {"file": b"1"})
            assert "a1b2c3" not in str(refusal.value)
            with pytest.raises(UnavailableError), storage.group("job"):
                pass
    assert not (tmp_path / "not-mounted").exists()


def test_s3_without_keys_is_refused_before_any_request(monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    with pytest.raises(StartError, match="SEQPLAN_S3_ACCESS_KEY"):
        open_storage(ServiceSettings(store="s3://lab", s3_endpoint="http://127.0.0.1"))


@pytest.mark.parametrize("own_keys", [True, False])
def test_a_missing_bucket_is_named_and_no_stray_token_is_sent(monkeypatch, own_keys):
    tokens = set()

    class NoBuckets(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.add(self.headers["x-amz-security-token"])
            self.send_response(404)
            self.end_headers()
            self.wfile.write(b"<Error><Code>NoSuchBucket</Code></Error>")

    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"):
        monkeypatch.setenv(f"AWS_{name}", "stray")
    keys = {"s3_access_key": "a", "s3_secret_key": "b"} if own_keys else {}
    with HTTPServer(("127.0.0.1", 0), NoBuckets) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        bucket = open_storage(ServiceSettings(store="s3://lab", s3_endpoint=endpoint, **keys))
        with pytest.raises(UnavailableError, match="bucket does not exist"), bucket.group("job"):
            pass
        server.shutdown()
    assert tokens == {None if own_keys else "stray"}

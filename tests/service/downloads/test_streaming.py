import asyncio
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor

import anndata
import numpy as np
import pandas as pd
import pytest

from seqplan_service.downloads import matrices
from seqplan_service.downloads.pipe import piped
from seqplan_workers.engine import counts
from seqplan_workers.spec.expand import expand
from support.running import spec


def read(start_writing):
    async def whole():
        return b"".join([piece async for piece in piped(start_writing)])

    return asyncio.run(whole())


def test_a_failure_halfway_does_not_end_like_a_whole_file(tmp_path, monkeypatch):
    def fails(path):
        path.write_bytes(bytes(10**6))
        raise MemoryError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with ThreadPoolExecutor(1) as thread, pytest.raises(MemoryError):
        read(lambda path: thread.submit(fails, path))
    assert not list(tmp_path.iterdir())


def test_the_start_is_read_before_the_end_exists_and_leaving_stops_the_writer():
    written = Future()

    async def read_the_start():
        pieces = piped(lambda path: path.write_bytes(b"header") and written)
        assert await anext(pieces) == b"header"
        await pieces.aclose()

    asyncio.run(read_the_start())
    assert written.cancelled()


@pytest.mark.parametrize("reads", ["latent", "100K"])
def test_a_matrix_in_blocks_is_the_whole_matrix(tmp_path, monkeypatch, reads):
    monkeypatch.setattr(counts, "BLOCK_VALUES", 4 * 300)
    study = expand(spec({"reads": reads}) | {"evaluation": {"holdout": 0.3}})
    whole = counts.draw_counts(study, 1, 0)

    def fetch(block):
        found = counts.draw_counts(study, 1, 0, block=block)
        assert len(found.matrix) <= 4
        return found

    def through_a_pipe(write):
        with ThreadPoolExecutor(1) as thread:
            (tmp_path / "file").write_bytes(read(lambda path: thread.submit(write, path, fetch)))
        return tmp_path / "file"

    data = anndata.read_h5ad(through_a_pipe(matrices.write_h5ad))
    np.testing.assert_array_equal(data.X, whole.matrix)
    assert data.X.dtype.kind == whole.matrix.dtype.kind
    assert (data.obs["set"] == "test").tolist() == whole.is_test.tolist()
    assert data.var["marker"].tolist() == whole.markers.tolist()
    table = pd.read_csv(through_a_pipe(matrices.write_csv), float_precision="round_trip")
    np.testing.assert_array_equal(table[whole.gene_names], whole.matrix)

import random
import zipfile
from contextlib import closing

import numpy as np
import pytest

from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.job_view import ResultsSource
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.dispatch.result_writer import ResultWriter
from seqplan_service.errors import DamagedError
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.groups import whole
from seqplan_service.store.storage import open_storage
from support.running import ANA, service_in, succeeded
from tests.service.catalogue.test_migrations import SAVED
from tests.service.cohort import cohort_files, dataset_spec


def test_a_flipped_bit_in_any_chunk_is_reported(tmp_path):
    with service_in(tmp_path / "data") as service:
        record = service.datasets.add(ANA, *cohort_files(tmp_path), ReadOptions(label="status"))
        succeeded(service, service.jobs.submit(ANA, dataset_spec(record.id) | {"keep_counts": 1}))
    storage, chance = open_storage(service.settings), random.Random(1)
    chunks = [f for f in sorted(storage.root.rglob("*")) if f.is_file() and f.name != "zarr.json"]
    assert len(chunks) > 20
    for chunk in chunks:
        array = next(up for up in chunk.parents if (up / "zarr.json").exists())
        content = chunk.read_bytes()
        for bit in [0, 8 * len(content) - 1, chance.randrange(8 * len(content))]:
            chunk.write_bytes((int.from_bytes(content) ^ 1 << bit).to_bytes(len(content)))
            path = str(array.parent.relative_to(storage.root))
            with pytest.raises(DamagedError, match="damaged file"), storage.group(path) as group:
                whole(group, array.name)
        chunk.write_bytes(content)


def test_a_job_begun_without_checksums_takes_further_results(tmp_path):
    with zipfile.ZipFile(SAVED / "1.zip") as saved:
        saved.extractall(tmp_path)
    settings = ServiceSettings(data_dir=tmp_path)
    storage = open_storage(settings)
    storage.prepare()
    with closing(Database(settings.catalogue_file)) as database:
        database.migrate()
        with database.read() as connection:
            (job_id,) = connection.execute("SELECT job FROM pieces").fetchone()
        source = ResultsSource(settings, job_id, 0, with_data=True)
        earlier = source.open()
        before = earlier.values("error")
        ResultWriter(database, storage, job_id).flush()
    assert earlier.committed.stored.any()
    assert "crc32c" not in storage.read(f"jobs/{job_id}/value/zarr.json").decode()
    np.testing.assert_array_equal(source.open().values("error"), before)

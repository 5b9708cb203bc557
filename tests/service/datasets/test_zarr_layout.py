import numpy as np
import pytest
import xarray
import zarr

from seqplan_service.datasets import zarr_layout
from seqplan_workers.errors import SpecError
from tests.service.datasets.files import COUNTS, SHEET, TABLE, assert_is_the_experiment, read


def stored(upload, folder):
    zarr_layout.save(upload, zarr.open_group(folder / "dataset", mode="w"))
    return zarr.open_group(folder / "dataset", mode="r+")


def test_a_dataset_comes_back_as_it_was_and_opens_in_xarray(tmp_path):
    upload = read(tmp_path, TABLE, SHEET, label="condition")
    group = stored(upload, tmp_path)
    assert_is_the_experiment(zarr_layout.load(group))
    assert (
        zarr_layout.load(group).description
        == zarr_layout.load_description(group)
        == upload.description
    )
    assert zarr_layout.load_facts(group) == upload.facts
    opened = xarray.open_zarr(tmp_path / "dataset", consolidated=False)
    assert np.array_equal(opened.counts.sel(gene="007"), COUNTS[:, 2])
    assert opened.sheet.sel(column="condition", sample="trt_1").values == "tumor"


def test_a_dataset_without_a_sheet_is_stored_but_has_no_facts(tmp_path):
    group = stored(read(tmp_path), tmp_path)
    assert_is_the_experiment(zarr_layout.load(group))
    with pytest.raises(SpecError, match="no label column yet"):
        zarr_layout.load_facts(group)


def test_a_description_of_the_first_release_keeps_its_warnings(tmp_path):
    group = stored(read(tmp_path, TABLE, SHEET, label="condition"), tmp_path)
    old = group.attrs["description"] | {"warnings": ["Mind."], "suggested_group": "donor"}
    del old["cautions"], old["class_of"], old["group"]
    group.attrs["description"] = old
    opened = zarr_layout.load_description(group)
    assert ([caution.message for caution in opened.cautions], opened.group) == (["Mind."], "donor")


def test_a_later_format_is_not_misread(tmp_path):
    group = stored(read(tmp_path), tmp_path)
    group.attrs["format_version"] = zarr_layout.FORMAT_VERSION + 1
    with pytest.raises(SpecError, match="later release"):
        zarr_layout.load(group)

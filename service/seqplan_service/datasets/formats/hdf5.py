"""HDF5 files: AnnData's and kallisto's."""

import io
from typing import Any

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.formats import h5ad
from seqplan_service.datasets.limits import Allowance
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.values import checked_matrix


def read(name: str, data: bytes, allowance: Allowance, options: ReadOptions) -> CountTable:
    import h5py

    try:
        with h5py.File(io.BytesIO(data), "r") as file:
            allowance.spend(name, max(_unpacked_size(name, file) - len(data), 0))
            if "est_counts" in file and "aux/ids" in file:
                genes = file["aux/ids"].asstr()[...].tolist()
                counts = checked_matrix(name, file["est_counts"][...][None], [name], genes)
                return CountTable(name, "kallisto", counts, genes, [name])
            if "obs" in file:
                return h5ad.read(name, file, options)
    except (OSError, KeyError, ValueError, TypeError, AttributeError, IndexError) as error:
        raise refusal("counts", f"{name} cannot be read as h5ad: {error}") from error
    message = f"{name} is HDF5, but neither h5ad nor kallisto's. Save the counts as h5ad or CSV."
    raise refusal("counts", message)


def _unpacked_size(name: str, file: Any) -> int:
    """Add up the arrays, refusing any that is kept in another file: that would be the server's."""
    import h5py

    sizes = []

    def visit(path: str, link: Any) -> bool | None:
        item = file[path] if isinstance(link, h5py.HardLink) else None
        if isinstance(item, h5py.Dataset):
            sizes.append(item.nbytes)
            return True if item.external or item.is_virtual else None
        return True if item is None else None

    if file.visititems_links(visit):
        raise refusal("counts", f"{name} refers to data outside itself. Save it as one whole file.")
    return sum(sizes)

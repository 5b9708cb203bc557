"""Which files in a counting program's folder hold the counts, going by their names alone.

Clients choose before they upload, since alignments may lie beside the counts.
"""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import TypeVar

File = TypeVar("File", bound=PurePath)

# How salmon, kallisto, RSEM, STAR, the GDC and StringTie end their names, in order of preference.
COUNT_ENDINGS = (
    "quant.genes.sf",
    "quant.sf",
    "abundance.tsv",
    "abundance.h5",
    ".genes.results",
    ".isoforms.results",
    "ReadsPerGene.out.tab",
    "star_gene_counts.tsv",
    "mirnas.quantification.txt",
    "t_data.ctab",
)
_SIDE_FILE = re.compile(
    r"(^|/)(manifest|annotations|readme|md5sums?)(\.txt|\.md)?$|(^|/)\.[^/]*$"
    r"|(^|/)(gdc_manifest[^/]*|slurm-[\d_]+\.out|nohup\.out)$|\.(r|rmd|py|ipynb|sbatch)$"
    r"|[._]summary(\.txt)?$|\.(jcounts|log|err|parcel|md5|json|ya?ml|html|pdf|png|sh|ba[im]|cra[im]|g[tf]f)"
    r"(\.gz)?$",
    re.IGNORECASE,
)


def counts_among(files: Sequence[File]) -> list[File]:
    """Keep the kind of counts that most samples have, or else all but logs and the like."""
    kinds = (
        [file for file in files if file.name.removesuffix(".gz").endswith(ending)]
        for ending in COUNT_ENDINGS
    )
    others = [file for file in files if not is_side_file(file.name)]
    return max(kinds, key=len) or others or list(files)


def is_side_file(name: str) -> bool:
    return bool(_SIDE_FILE.search(name))

"""The public cohorts and format examples."""

from functools import cache

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.reading import read_upload

# The count files, the sheet and the label.
PUBLIC = {
    "cervical": ("cervical/cervical.txt", "cervical/samples.csv", "condition"),
    "montgomery": ("montgomery_pickrell/*.gz", "montgomery_pickrell/samples.csv", "sex"),
    "yeast": ("yeast_snf2/*.gz", "yeast_snf2/samples.csv", "condition"),
    "lung": ("tcga_lung/*.gz", "tcga_lung/samples.csv", "condition"),
    "lung, bare list": ("tcga_lung/*.gz", "tcga_lung/lung_cond.txt", None),
    "breast": ("tcga_brca_mirna/*.gz", None, "groups"),
    "mouse": ("mouse_influenza/*.gz", "mouse_influenza/*_all.csv", "infection"),
    "featureCounts": ("*/featurecounts/*_feature.out", "*/featurecounts/design.csv", "condition"),
    "featureCounts, joined": ("*/featurecounts/all_*", "*/featurecounts/design.csv", "condition"),
    "HTSeq": ("*/htseq/*.gbgout", "*/htseq/samples.csv", "condition"),
    "STAR": ("*/star/*", None, None),
    "salmon": ("*/salmon/*/quant.sf", None, None),
    "RSEM": ("*/rsem/*", None, None),
    "nf-core": ("*/nfcore/*.tsv", "*/nfcore/*.csv", "treatment"),
    "GEO": ("*/geo/*", None, None),
    "R": ("*/r_write_table/*counts.tsv", "*/r_write_table/*colData.tsv", "group"),
}


@cache
def public(folder, name, **options):
    def files(pattern):
        return [(str(path.relative_to(folder)), path) for path in sorted(folder.glob(pattern))]

    counts, sheet, label = PUBLIC[name]
    return read_upload(
        files(counts), sheet and files(sheet)[0], ReadOptions(label=label, **options)
    )

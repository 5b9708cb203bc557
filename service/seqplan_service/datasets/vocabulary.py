"""The names that pipelines and people give to columns and rows that are not plain counts.

Column patterns are matched against `plain(name)`.
"""

import re
import unicodedata
from functools import lru_cache


@lru_cache(4096)  # a heading is tried against many patterns
def plain(name: str) -> str:
    """Drop letter case, spaces and punctuation: "Gene ID" and "gene_id" are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


GENE_ID = re.compile(
    r"(gene|ensembl|ensemblgene|genestable|transcript|tx|target|feature|tracking|mirna|probe)id"
    r"(version|s)?|ensembl(gene)?|ensg|locustag|tx"
)
GENE_NAME = re.compile(
    r"(external|hgnc|mgi|official|entrez|ncbi)?(gene|feature|transcript|tx|mirna|locus|symbol)s?"
    r"(id|name|symbol)?s?|entrez(id)?|orf|refseq(id)?"
)
ANY_NAME = re.compile(r"(row)?(id|name)s?|idref|identifier|x|unnamed0|index|")
SAMPLE_NAME = re.compile(
    r"(sample|library|specimen|run|file)s?(id|name|accession|barcode)?s?|barcode|geoaccession"
)
_OF_GENE = "gene|transcript|tx|feature|exon|exonic|cds|effective|eff|merged|median|mean|total|bp"
ANNOTATION = re.compile(
    rf"({_OF_GENE}){{0,3}}"
    r"(length|len|width|size|start|end|stop|strand|version|biotype|type|description"
    r"|chr|chrom|chromosome|chromosomescaffold|seq|(percent|percentage|pct)?(gene)?gc)"
    r"(position|pos|bp|kb|nt|names?|start|end|content|percent|includingutrsandcds)?[xy]?"
    r"|basepairs|reference|score|(hgnc|mgi|tax|taxon|taxonomy|omim|ncbigeneformerlyentrezgene)id"
    r"|level|exonnumber|coverage|(raw|read|exon|transcript)?counts?|reads|(n|num)?exons|copies"
    r"|coordinates|notes?|comments?|remarks?"
    r"|(row|grand)?(total|sum|mean|average|avg|median|sd|stdev|variance|max|min)s?(counts?|reads)?"
    r"|basemean|aveexpr|log2?(fc|foldchange)|foldchange|logcpm|lfcse|stat|lr|fdr"
    r"|(adj|adjusted)?[pq](value|val|adj)"
)
SAMPLE_TRAIT = re.compile(
    r"(label|class|group|condition|outcome|target|status|diagnosis|response|phenotype|subtype"
    r"|treatment|batch|donor|patient|subject|replicate)(s|es|id)?|age|sex|gender|rin|bmi|stage|grade"
    r"|dv200|time(point)?|(hour|day|week|month|year)s?|visit|survival|event|dose|weight|purity"
    r"|plate|lane|site|study|cohort|reads|lib(rary)?size|istest"
)

NORMALISED = re.compile(
    r"(?<![a-z])(tpm|fpkm|rpkm|cpm|rpm|(?<=\()norm(?=\)))s?(?![a-z])", re.IGNORECASE
)
# Of a worksheet, or of an object in R.
COUNTS_TITLE = re.compile(r"^(?!.*norm).*(count|raw)", re.IGNORECASE)
SHEET_TITLE = re.compile(r"sample|meta|design|coldata|pheno|label|clinical", re.IGNORECASE)
ALIGNMENTS = re.compile(r"\.(bam|sam|cram)$", re.IGNORECASE)
SUMMARY_ROW = re.compile(
    r"X?__\w.*|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|un(mapped|aligned)"
    r"|(grand[ _]|col(umn)?[ _]?)?(total|sum)s?([ _.][a-z _.]+)?:?|lib(rary)?[ _.]?sizes?"
    r"|mean|average|median|<.*>|\*",  # the last two stand in for reads of no gene
    re.IGNORECASE,
)
GENE_LIKE = re.compile(
    r"ENS[A-Z]*[GT]\d{6}|([a-z]{3}[-._])?(mir|let)[-._]?\d|FBgn\d|WBGene\d|AT\dG\d{5}|[NX][MR]_\d"
    r"|Y[A-P][LR]\d{3}[WC]|gene[-_ ]?\d|(ACTB|GAPDH|TP53|A1BG|TSPAN6|XKR4)$",
    re.IGNORECASE,
)
# Covariates can be called anything, but the genes that labs add to a genome are few.
REPORTER = re.compile(
    r"[bcgry]fp|tomato|cherry|scarlet|venus|dsred|zsgreen|neongreen|lucif|lacz|cas9|wpre|transgene"
    r"|(?<![a-z])(i?cre(ert2?)?|[fnr]?luc|(neo|puro|hygro)(r|mycin)?|gal4|r?tta)(?![a-z])",
    re.IGNORECASE,
)
DATE_LIKE = re.compile(r"\d{1,2}-(Mar|Sep|Dec|Oct)|\d{4}-(03|09|10|12)-\d\d( 00:00:00)?")


def is_annotation(name: str) -> bool:
    kinds = (ANNOTATION, GENE_ID, GENE_NAME, ANY_NAME)
    return bool(name) and any(kind.fullmatch(plain(name)) for kind in kinds)


def is_gene_heading(name: str) -> bool:
    return bool(GENE_ID.fullmatch(plain(name)) or GENE_NAME.fullmatch(plain(name)))


def is_sample_heading(name: str) -> bool:
    return bool(SAMPLE_NAME.fullmatch(plain(name)))


def names_samples(heading: str) -> bool:
    """Whether a heading could stand above the samples' names, as `id` can."""
    return is_sample_heading(heading) or bool(ANY_NAME.fullmatch(plain(heading)))


def is_trait(name: str) -> bool:
    """Whether a name describes samples, as `age` and `age_at_diagnosis` do. `age-1` is a gene."""
    words = [] if re.search(r"\d", name) else re.split(r"[\W_]+", name)
    return any(SAMPLE_TRAIT.fullmatch(plain(part)) for part in (name, *words))

"""The samples that are nearly always put in the wrong class, for the report and the page."""

from seqplan_service.advice.types import Table
from seqplan_service.findings.types import Findings
from seqplan_service.words import MISSING, label, share_text

_MOST_SAMPLES = 20


def wrong_samples_table(findings: Findings) -> Table:
    samples, pipeline = findings.wrong_samples, findings.leaderboard[0].title
    rows = [
        [
            label(each.sample),
            label(each.label),
            label(each.called),
            f"{each.times_wrong:,} of {each.times_tested:,}",
            MISSING if each.probability_of_label is None else share_text(each.probability_of_label),
        ]
        for each in samples[:_MOST_SAMPLES]
    ]
    caption = (
        f"The samples that “{pipeline}” nearly always gets wrong. Check their labels against "
        "your records. Dropping them for this reason alone would make the error look too low."
    )
    if len(samples) > len(rows):
        caption += f" The first {len(rows)} of {len(samples):,} are shown."
    header = ["Sample", "Label", "Taken for", "Splits wrong", "Label’s probability"]
    return Table(name="wrong_samples", caption=caption, header=header, rows=rows, text_columns=3)

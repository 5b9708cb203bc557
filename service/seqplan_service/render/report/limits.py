"""What the results assume, and where they stop."""

from seqplan_service.findings.checks import confounding_flags, focus_settings
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise

_FEW_REPLICATES = 100
_SIMULATED = [
    "The data are simulated. The results hold for real samples only as far as the model and its "
    "settings resemble them; batch effects and wrong labels would make them worse.",
]
_BY_MODEL = {
    "resample": [
        "All splits reuse the same samples. More splits shrink the standard error, but not the "
        "dataset’s own uncertainty: quote the range.",
        "The results describe samples collected and processed like these. Another site or protocol "
        "usually does worse.",
        "Nothing here reaches beyond the dataset’s size or depth; that takes a forecast.",
    ],
    "pilot": [
        "The forecast takes the pilot to be a fair sample of the future study, with the same "
        "tissue, protocol and labelling.",
        "It grows less certain the further it goes beyond the pilot’s size and depth: quote the "
        "range. A small pilot can miss a few strong genes, which makes the forecast too cautious.",
    ],
}


def section(results: JobResults) -> list[Block]:
    study = results.study
    items = list(_BY_MODEL.get(focus_settings(results)["model"], _SIMULATED))
    model = model_of(study.scenarios[0])
    if model and not model.realistic_depth and not study.datasets:
        items.append(
            "This model’s genes are more evenly expressed than those of a real transcriptome. It "
            "can guide the choice of samples and classifier, but not of depth."
        )
    items.append(
        "Standard errors measure the simulation’s own noise, not how well its assumptions hold."
    )
    if 0 < (most := summarise(results, study.metrics[0]).count.max()) < _FEW_REPLICATES:
        items.append(
            f"With at most {most} replicates a scenario, densities and percentiles are rough."
        )
    if len(study.pipelines) > 1:
        items.append(
            "The best pipeline was picked on the results shown, so its own figure is slightly "
            "flattering where others are close."
        )
    if results.advice:
        items += [
            note for note in results.advice["notes"] if note not in confounding_flags(results)
        ]
    return [blocks.heading("Assumptions and limits"), blocks.bullets(items)]

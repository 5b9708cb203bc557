"""A methods paragraph to cite, its references, and what reproduces the study."""

import re
from collections.abc import Iterable

from seqplan_service.findings.axes import level_in, splits_a_dataset
from seqplan_service.findings.types import Findings
from seqplan_service.render.levels import tick_of, title_of
from seqplan_service.render.report import blocks, design_methods
from seqplan_service.render.report.blocks import Block
from seqplan_service.store.redaction import shared_spec
from seqplan_service.tables.parts import declared, kind_of, model_of
from seqplan_service.tables.source import JobResults
from seqplan_service.words import capital, counted, listed, metric_title
from seqplan_workers.engine.pipeline import PARTS
from seqplan_workers.models.base import DataModel
from seqplan_workers.settings import Part
from seqplan_workers.spec.text import write_spec
from seqplan_workers.study import Study

_MOST_SPEC_LINES = 150
_SAID_ELSEWHERE = {"model", "dataset", "labels", "matching", "predictors", "group", "batch"}
_SILVERMAN = (
    "Silverman BW (1986). Density Estimation for Statistics and Data Analysis. Chapman and Hall."
)
_BENJAMINI = (
    "Benjamini Y, Yekutieli D (2005). False discovery rate-adjusted multiple confidence intervals "
    "for selected parameters. Journal of the American Statistical Association 100:71-81."
)
_RASINES = (
    "Rasines DG, Young GA (2023). Splitting strategies for post-selection inference. "
    "Biometrika 110:597-614."
)


def replicates(findings: Findings) -> str:
    least, most = findings.replicates.least, findings.replicates.most
    return f"{least:,} to " * (least < most) + counted(most, "replicate")


def section(results: JobResults, findings: Findings) -> list[Block]:
    study = results.study
    first_of_model = {s.settings["model"]: s for s in reversed(study.scenarios)}
    models = list(filter(None, map(model_of, first_of_model.values())))
    version = results.versions.get("seqplan", "")
    is_compared, is_corrected = len(study.pipelines) > 1, findings.is_corrected
    advice = None if findings.objection else findings.advice
    sentences = [
        f"Classification performance was estimated with seqplan {version} (seed {study.seed}).",
        *_data(study, models),
        "" if advice else _settings_sentence(study),
        *_pipelines(study),
        _evaluation(study),
        _more_classes(study),
        f"Each scenario had {replicates(findings)}, scored by "
        f"{listed((metric_title(name, study.classes) for name in study.metrics), 20)}.",
        f"A scenario stopped once its standard errors were at most {study.precision:g}."
        if study.precision
        else "",
        "Pipelines were compared on the same replicates, by their mean rank over the metrics and "
        "by paired differences from the best, whose 95% t intervals allow for its selection "
        "(Benjamini and Yekutieli 2005)." * is_compared,
        "The best pipeline’s score was corrected for that selection by randomised splitting "
        "(Rasines and Young 2023), with a covariance from jackknifing the held-out predictions "
        "by donor." * is_corrected,
        "Densities are Gaussian kernel estimates, reflected at the bounds (Silverman 1986).",
    ]
    parts: list[type[Part]] = [type(model) for model in models]
    parts += [part for step in PARTS for part in _parts(study, step)]
    others = [_SILVERMAN, _BENJAMINI * is_compared, _RASINES * is_corrected]
    others += design_methods.citations(advice) if advice else []
    citations = sorted({*(part.citation for part in parts), *others} - {""}, key=str.casefold)
    text = " ".join(filter(None, sentences))
    told = [blocks.paragraph(text)]
    if advice:
        paragraphs = design_methods.paragraphs(study, advice) | {"Simulation": text}
        told = [blocks.paragraph(words, lead=lead) for lead, words in paragraphs.items()]
        told.append(_settings_table(study))
    if back_test := declared(study.scenarios[0]).back_test:
        told.append(blocks.paragraph(back_test, lead="Accuracy of the forecast"))
    return [
        blocks.heading("Methods"),
        *told,
        blocks.heading("References"),
        blocks.references(citations),
    ]


def _data(study: Study, models: list[DataModel]) -> Iterable[str]:
    """Each scenario of a dataset adds what was done in it, so that nothing else is claimed."""
    resampled = (model_of(s) for s in study.scenarios if kind_of(s) == "evaluation")
    descriptions = (model.describe() for model in (*models, *resampled) if model)
    return dict.fromkeys(part for text in descriptions for part in re.split(r"(?<=\.) ", text))


def _settings(study: Study) -> dict[str, str]:
    """Every data setting's values, defaults included: a reader of the methods has no spec."""
    found, idle = {}, {"class_share"} if study.classes > 2 else set()
    for name in study.scenarios[0].fields:
        given = [scenario for scenario in study.scenarios if scenario.fields.get(name) is not None]
        given = study.scenarios if name == "samples" else given
        if given and name not in _SAID_ELSEWHERE | idle:
            levels = [level_in(study, scenario, name) for scenario in given]
            ticks = dict.fromkeys(
                tick_of(level) for level in sorted(levels, key=lambda at: at.number or 0)
            )
            found[name] = listed(ticks, 20)
    return found


def _title(study: Study, name: str) -> str:
    return title_of(level_in(study, study.scenarios[0], name))


def _settings_sentence(study: Study) -> str:
    phrases = [
        f"{_title(study, name)}{' =' * name[-1].isdigit()} {values}"  # not "mean1 1"
        for name, values in _settings(study).items()
    ]
    return f"The settings were: {'; '.join(phrases)}." if phrases else ""


def _settings_table(study: Study) -> Block:
    fields = {k: v for each in study.scenarios for k, v in declared(each).model_fields.items()}

    def meaning(name: str) -> str:
        """The first sentence of the field's help, without its example."""
        words = " ".join((getattr(fields.get(name), "description", None) or "").split())
        first = re.split(r"(?<=\.) ", words.replace("`", "").replace("_", " "))[0]
        return re.sub(r", such as \S+\.$", ".", first)

    rows = [
        [capital(_title(study, name)), values, meaning(name)]
        for name, values in _settings(study).items()
    ]
    return blocks.table("What was simulated.", ["Setting", "Values", "Meaning"], rows, 3)


def _parts(study: Study, step: str) -> list[type[Part]]:
    names = dict.fromkeys(pipeline.settings[step]["name"] for pipeline in study.pipelines)
    return [PARTS[step][name] for name in names if name in PARTS[step] and name != "none"]


def _cited(parts: Iterable[type[Part]]) -> str:
    def source(citation: str) -> str:
        authors, _, rest = citation.partition(" (")
        names = [author.rsplit(" ", 1)[0] for author in authors.split(", ")]
        return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'} {rest[:4]}"

    def name(title: str) -> str:
        return title.lower() if title[1:].islower() else title

    return listed(name(p.title) + (f" ({source(p.citation)})" if p.citation else "") for p in parts)


def _pipelines(study: Study) -> list[str]:
    def values(name: str) -> list[str]:
        return list(dict.fromkeys(str(p.fields[name]) for p in study.pipelines if p.fields[name]))

    sentences = []
    if transforms := _parts(study, "transform"):
        sentences.append(f"Counts were transformed by {_cited(transforms)}.")
    selections = _parts(study, "selection")
    choosing = [part for part in selections if getattr(part, "takes_features", False)]
    used = [_cited([part]) for part in selections if part not in choosing]
    if choosing:
        how = " or ".join(_cited([selection]) for selection in choosing)
        used.append(f"{' or '.join(values('features'))} genes, chosen by {how}")
    if used:
        sentences.append(f"Classifiers used {', or '.join(used)}.")
    classifiers = _parts(study, "classifier")
    if selections and any(getattr(part, "needs_whole_counts", False) for part in classifiers):
        sentences.append("Classifiers of raw counts had their genes chosen on TMM log-CPM values.")
    subject = "The classifier was" if len(classifiers) == 1 else "The classifiers were"
    given = [name for name in values("classifier") if "(" in name]
    sentences.append(
        f"{subject} {_cited(classifiers)}{f', with the settings {listed(given)}' if given else ''}."
    )
    if folds := values("folds"):
        who = "Settings" if values("tuning") == ["cv"] else "In tuned pipelines, settings"
        sentences.append(
            f"{who} were chosen by stratified cross-validation in up to {' or '.join(folds)} folds."
        )
    if not splits_a_dataset(study):  # whose own description says so
        sentences.append("Every step was fitted on training samples alone.")
    return sentences


def _more_classes(study: Study) -> str:
    if study.classes == 2:
        return ""
    return (
        "With more than two classes, each sample was put in its most probable class, and macro "
        "averages are the means over the classes of each against the rest. Any choice of genes by "
        "t was made by F, weighted towards the pairs of classes that earlier genes parted least."
    )


def _evaluation(study: Study) -> str:
    evaluation = study.evaluation
    if evaluation.test_samples is None:
        return (
            f"A stratified {evaluation.holdout or 0:.0%} of the samples was kept back for testing."
        )
    share = evaluation.prevalence
    mix = (
        f"{100 * share:g}% of them from the positive class" if share else "equally from each class"
    )
    return f"Each fit was tested on {evaluation.test_samples:,} new samples, {mix}."


def reproduction(results: JobResults) -> list[Block]:
    spec = results.study.spec if results.with_data else shared_spec(results.study.spec)
    lines = write_spec(spec).splitlines()
    if len(lines) > _MOST_SPEC_LINES:
        lines = [*lines[:_MOST_SPEC_LINES], "# … cut short here; spec.yaml has all of it"]
    versions = ", ".join(f"{name} {number}" for name, number in results.versions.items())
    needs = " and the same dataset" if results.study.datasets else ""
    words = (
        f"This spec, with its seed{needs}, gives the same results again. Job {results.job_id} ran "
        f"with these versions: {versions}."
    )
    return [
        blocks.heading("Reproducing this study"),
        blocks.paragraph(words, keep_with_next=True),
        blocks.code("\n".join(lines)),
    ]

"""Each caution's code in plain sentences. None names a flag or a field of a form."""

from collections.abc import Callable

from seqplan_service.cautions import Caution
from seqplan_service.words import counted, label, listed, metric_title, p_text, short_number
from seqplan_workers.metrics import metric_of


def worded(caution: Caution) -> Caution:
    if caution.message:
        return caution
    sentence = _SENTENCES[caution.code]
    message = sentence if isinstance(sentence, str) else sentence(**caution.values)
    return caution.model_copy(update={"message": message})


def _column(name: str | None) -> str:
    return "A column that only the job’s owner sees" if name is None else f"Column “{label(name)}”"


def _short_table(genes: int) -> str:
    return (
        f"The pilot’s table has only {counted(genes, 'gene')}. Genes that were chosen by "
        "comparing this pilot’s classes fake a signal, so in that case plan from the whole table. "
        "If they were chosen beforehand, say so."
    )


def _may_be_chance(p: float, is_too_small: bool) -> str:
    if is_too_small:
        return (
            f"These samples can be labelled in too few ways to rule out chance ({p_text(p)}), "
            "however well the classes separate."
        )
    return (
        f"The classes differ no more than shuffled labels do ({p_text(p)}), "
        "so the result may be chance."
    )


def _samples_left_out(min_reads: float, left_out: int, classes: dict[str, int]) -> str:
    sizes = [f"{size:,} “{label(name)}”" for name, size in classes.items()]
    left = " against ".join(sizes) if len(sizes) == 2 else listed(sizes, len(sizes))
    return (
        f"Leaving out libraries with fewer than {short_number(min_reads)} reads dropped "
        f"{left_out:,} of the {left_out + sum(classes.values()):,} samples, which leaves {left}."
    )


_SENTENCES: dict[str, str | Callable[..., str]] = {
    # On any job
    "failed_fits": lambda fits, out_of, metric, reason: (
        f"{fits:,} of {counted(out_of, 'fit')} failed. Means cover the fits that worked, and a "
        "failed fit ranks last. The notes give the reasons"
        + (f", of which the commonest is “{label(reason, 200)}”." if reason else ".")
    ),
    "undefined_metric": lambda fits, out_of, metric: (
        f"In {fits:,} of {counted(out_of, 'fit')} the {metric_title(metric)} is undefined, because "
        f"{metric_of(metric).undefined_when}. Means cover the other fits."
    ),
    "advice_due": "The recommended design is still to come. It is worked out after the last "
    "replicate, and then heads this report.",
    "no_advice": "There is no recommended design or cost yet. The job’s owner can ask for them "
    "with a target and prices, and no new grid is run.",
    # On a dataset
    "may_be_chance": _may_be_chance,
    "chance_not_tested": "This job ran before seqplan had its present test against chance, so "
    "chance is not ruled out. Run the study again to have it tested.",
    "samples_left_out": _samples_left_out,
    "confounder": lambda column, **_: (
        f"{_column(column)} predicts the label, so a classifier may be learning that instead."
    ),
    "donors_split": lambda column, **_: (
        f"{_column(column)} looks like donors, but their samples were not kept together, which "
        "can make errors too low. Run the study again with it as the column of donors."
    ),
    "possible_donors": lambda column, **_: (
        f"{_column(column)} parts each class into small groups. If it names donors, and not "
        "conditions, the errors may be too low: run the study again with it as the column of "
        "donors."
    ),
    # Against a pilot
    "batch_is_class": "Class and batch cannot be told apart in this pilot: too few samples share a "
    "batch with another class, so a forecast may describe the batches and not the biology. "
    "Sequence all classes in the same batches, and plan again.",
    "column_fixes_class": lambda column, **_: (
        f"{_column(column)} all but fixes the class. Is it a batch, or biology? If it is a batch, "
        "such as a study, site or run, this pilot cannot tell it from the class: sequence all "
        "classes in the same batches. If it is part of what sets the classes apart, say so."
    ),
    "short_table": _short_table,
    "genes_chosen_on_labels": "The pilot’s genes were chosen by comparing its own classes, so "
    "they would separate those even by chance. Plan from the table of all genes.",
    "pilot_too_small": lambda samples: (
        f"The pilot is too small to show a signal: its {samples} samples can be labelled in so few "
        "ways that not even a perfect separation would stand out from chance. This says nothing "
        "against a real difference. Enlarge the pilot to at least five donors in each class, or "
        "seven pairs, or plan from guesses with the preset no-pilot."
    ),
    "no_signal": lambda samples, p: (
        "The pilot shows no signal: its classes differ no more than shuffled labels do "
        f"({p_text(p)}). There may be a difference that {samples} samples cannot show, but nothing "
        "to size a study by. Enlarge the pilot, and plan again."
    ),
    # On advice
    "unrealistic_depth": "This model’s gene abundances are unrealistic, so the advice covers "
    "samples and classifier, not depth, and the cost leaves out sequencing. It assumes the deepest "
    "sequencing in the job. For depth, plan from a pilot or with the preset no-pilot.",
    "depth_not_priced": "The pilot’s table is too short to be a whole library, so the reads to "
    "order are unknown, and the cost leaves out sequencing. Sequence as deeply as the pilot, or "
    "give the reads that were sequenced for each of its samples.",
    "whole_library": lambda assigned_share: (
        f"The reads to order assume that the pilot’s table holds {assigned_share:.0%} of those "
        "that were sequenced. If it has only some of the genes, go by the multiple of the pilot’s "
        "depth, or give the reads that were sequenced for each of its samples."
    ),
    "told_the_markers": "Every pipeline here is told the true markers, which a real study is not.",
    "without_batch_effects": "The forecast is for a study whose batch effects are absent or "
    "corrected.",
    "equal_classes": "Designs have equally many samples in each class.",
    "tiny_pilot": lambda samples, smallest_tested: (
        f"The forecast’s accuracy is known for pilots of {smallest_tested} samples or more. With "
        f"{samples}, it rests more on the model’s assumptions: take it as a rough guide."
    ),
    "far_larger": lambda times: (
        f"The design is {times:.0f} times the size of the pilot. "
        "Plan again once part of it is sequenced."
    ),
    "far_deeper": lambda times: (
        f"The design is {times:.0f} times as deep as the pilot, "
        "which says little of the genes that it barely detected."
    ),
}

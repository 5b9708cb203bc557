"""The classes one by one, in sentences and in a table."""

from seqplan_service.advice.types import Table
from seqplan_service.findings.classes import WORTH_NAMING
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.types import ClassScore, Findings, Interval
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.scenarios import context_of
from seqplan_service.words import MISSING, capital, label, quoted

_MOST_FURTHER_PAIRS = 2
_ALIKE = 0.03  # sensitivities that are this close single out no class


def confusion_sentences(findings: Findings) -> str:
    """Nothing where the classes may not differ at all, since the pattern would be noise."""
    if not findings.classes or (findings.signal and not findings.signal.found):
        return ""
    design = findings.advice and findings.advice.shown
    where = "at the nearest simulated design, " * bool(design and not design.on_grid)
    subject = capital(f"{where}the classes")
    if not findings.confused:
        return (
            f"{subject} are hardly confused: under {WORTH_NAMING:.0%} of any one is taken for any "
            "other."
        )
    first, *others = findings.confused
    one, other = quoted(first.label), quoted(first.called)
    sentences = [
        f"{subject} most often confused are {one} and {other}: {first.share:.0%} of {one} samples "
        f"are taken for {other}, and {first.reverse_share:.0%} the other way round."
    ]
    if further := [
        f"{quoted(pair.label)} {'' if place else 'is also taken '}for {quoted(pair.called)} "
        f"({pair.share:.0%})"
        for place, pair in enumerate(others[:_MOST_FURTHER_PAIRS])
    ]:
        sentences.append(f"{', and '.join(further)}.")
    return " ".join([*sentences, _hardest(findings.classes)])


def _hardest(classes: list[ClassScore]) -> str:
    worst, *_, best = sorted(classes, key=lambda each: each.sensitivity.mean)
    least, most = worst.sensitivity.mean, best.sensitivity.mean
    if most - least < _ALIKE:
        return f"About {(least + most) / 2:.0%} of each class is recognised."
    return (
        f"The share that is recognised runs from {least:.0%} for {quoted(worst.name)} to "
        f"{most:.0%} for {quoted(best.name)}."
    )


def class_scores_table(board: Leaderboard, classes: list[ClassScore]) -> Table:
    tested = board.grid.study.scenarios[board.grid.focus].shape.test
    mix = "equally common" if len(set(tested)) == 1 else "as common as in the test samples"
    sentences = [
        f"Each class against the rest, for “{styles.title(board, board.leader)}”.",
        "Sensitivity is the share of a class that is recognised, and specificity the share of the "
        "rest that is not taken for it. PPV is the share of calls of that class that are right, "
        f"with the classes {mix}.",
        f"Each bracket {styles.range_meaning(board)}." * (classes[0].sensitivity.low is not None),
        context_of(board.grid),
    ]
    return Table(
        name="classes",
        caption=" ".join(filter(None, sentences)),
        header=["Class", "Sensitivity", "Specificity", "PPV"],
        rows=[
            [label(each.name), *map(_with_range, (each.sensitivity, each.specificity, each.ppv))]
            for each in classes
        ],
    )


def _with_range(share: Interval | None) -> str:
    if share is None:
        return MISSING
    ends = "" if share.low is None else f" ({share.low:.0%} to {share.high:.0%})"
    return f"{share.mean:.1%}{ends}"

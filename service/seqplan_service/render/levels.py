"""The names of a study's settings, and of their values."""

from seqplan_service.findings.axes import Axis, Level
from seqplan_service.words import field_title, label, short_number
from seqplan_workers.quantities import parse_reads

_DEPTHS = {  # a tick and a phrase
    "latent": ("latent", "latent expression"),
    "sage": ("SAGE", "SAGE tags"),
    "full": ("full", "full depth"),
    "own": ("own", "the model’s own depth"),
}


def noun_of(level: Level) -> str:
    """What the setting is called, such as "reads"."""
    return "training samples" if level.sense == "training" else field_title(level.name)


def title_of(level: Level) -> str:
    """The setting in full, such as "reads per sample"."""
    return noun_of(level) + " per sample" * (level.name == "reads")


def axis_title(axis: Axis) -> str:
    return title_of(axis.levels[0])


def tick_of(level: Level) -> str:
    """Such as "60"."""
    return _words(level)[0]


def phrase_of(level: Level) -> str:
    """Such as "60 samples", with whatever varies along with it."""
    return ", ".join([_words(level)[1], *map(phrase_of, level.along)])


def _words(level: Level) -> tuple[str, str]:
    name, written, noun = level.name, level.written, noun_of(level)
    if level.sense in _DEPTHS:
        return _DEPTHS[level.sense]
    if name == "samples":
        return f"{level.number:,}", f"{level.number:,} {noun}"
    if isinstance(written, bool) or written is None:
        return ("yes", noun) if written else ("no", f"no {noun}")
    if name == "reads":
        return (tick := _depth(written)), f"{tick} {noun}"
    if isinstance(written, str):
        return (tick := label(written, 24)), f"the {tick} {noun}"
    tick = f"{100 * written:g}%" if name.endswith(("_fraction", "_share")) else f"{written:,g}"
    is_count = isinstance(written, int) and name.endswith("s")
    return tick, f"{tick} {noun}" if is_count else f"{noun} {tick}"


def _depth(written: str | float) -> str:
    if not isinstance(written, str):
        return short_number(written)
    if "–" in (tick := written.replace("-", "–")):
        least, most = parse_reads(written)
        if most <= 1.02 * least:  # a range as narrow as 25M–25.05M reads better as 25M
            return short_number(least)
    return tick

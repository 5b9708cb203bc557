"""When a pilot's forecast should not be acted on."""

from typing import Literal

from seqplan_workers.models.base import Prepared
from seqplan_workers.models.chance import SIGNAL_LEVEL


def objection(prepared: Prepared) -> tuple[Literal["confounded", "no_signal"], str] | None:
    """Return the kind of objection and its reason in plain words, if there is one."""
    if prepared["confounded"]:
        return "confounded", (
            "Class and batch cannot be told apart in this pilot: too few samples share a batch "
            "with the other class, so a forecast may describe the batches and not the biology. "
            "Sequence both classes in the same batches, and plan again."
        )
    if prepared["least_p"] > SIGNAL_LEVEL:
        return "no_signal", (
            f"The pilot is too small to show a signal: its {int(prepared['pilot_samples'])} "
            "samples can be labelled in so few ways that not even a perfect separation would "
            "stand out from chance. This says nothing against a real difference. Enlarge the "
            "pilot to at least five donors in each class, or seven pairs, or plan from guesses "
            "with the preset no-pilot."
        )
    if (p := float(prepared["signal_p"])) > SIGNAL_LEVEL:
        return "no_signal", (
            f"The pilot shows no signal: its classes differ no more than shuffled labels do "
            f"(p = {p:.2f}). There may be a difference that {int(prepared['pilot_samples'])} "
            "samples cannot show, but nothing to size a study by. "
            "Enlarge the pilot, and plan again."
        )
    return None

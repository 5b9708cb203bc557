"""What a piece of advice rests on."""

from seqplan_service.advice.menu import Menu
from seqplan_service.advice.pilots import PilotSamples
from seqplan_service.advice.types import Design
from seqplan_service.cautions import Caution

_FAR_BEYOND_SIZE, _FAR_BEYOND_DEPTH = 5, 10
_SMALLEST_TESTED_CLASS = 6


def assumptions(menu: Menu, design: Design | None) -> list[Caution]:
    found = []
    if not menu.has_depth:
        found.append(Caution(code="unrealistic_depth"))
    elif menu.assigned_share is None:
        found.append(Caution(code="depth_not_priced", option="pilot_reads"))
    elif menu.pilots and menu.request.pilot_reads is None:
        values = {"assigned_share": menu.assigned_share}
        found.append(Caution(code="whole_library", values=values, option="pilot_reads"))
    if menu.knows_markers:
        found.append(Caution(code="told_the_markers"))
    for pilot in menu.pilots:
        found += [each for each in _on_pilot(pilot, design) if each not in found]
    return found


def _on_pilot(pilot: PilotSamples, design: Design | None) -> list[Caution]:
    found = [Caution(code="without_batch_effects")] * (pilot.model.batch is not None)
    if design is None:
        return found
    sizes = design.classes.values()
    found += [Caution(code="equal_classes")] * (max(sizes) == min(sizes))
    larger, deeper = design.samples / pilot.samples, design.times_pilot_depth or 0
    if pilot.samples < (smallest := _SMALLEST_TESTED_CLASS * pilot.cohort.classes):
        values = {"samples": pilot.samples, "smallest_tested": smallest}
        found.append(Caution(code="tiny_pilot", values=values))
    if larger > _FAR_BEYOND_SIZE:
        found.append(Caution(code="far_larger", values={"times": larger}))
    if deeper > _FAR_BEYOND_DEPTH:
        found.append(Caution(code="far_deeper", values={"times": deeper}))
    return found

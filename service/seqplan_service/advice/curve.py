"""The learning curve that runs through a design, so that a reader sees what lies on both sides."""

import pandas as pd

from seqplan_service.advice.menu import Menu, Simulate
from seqplan_service.advice.types import Design

_TOO_NEAR = 1.1  # a point within this factor of the design's size says nothing new
_BEYOND = 1.4
_MOST_SAMPLES = 3000


def curve_through(
    menu: Menu, designs: pd.DataFrame, design: Design, simulate: Simulate | None
) -> list[Design]:
    """The grid's sizes at the design's depth. If none is larger, `simulate` runs one."""
    same = (designs["pipeline"] == design.pipeline) & (designs["reads"] == (design.reads or 0))
    line = designs[same]
    tried = line[line["samples"].isin(menu.grid(menu.leading_cases)["samples"])]
    smaller = tried[tried["samples"] * _TOO_NEAR < design.samples]
    if menu.goal is not None and not menu.request.total_budget:  # these were lucky on the grid
        smaller = smaller[smaller["loss"] > menu.goal]
    larger = tried[tried["samples"] > design.samples * _TOO_NEAR]
    beyond = menu.sample_step * round(_BEYOND * design.samples / menu.sample_step)
    if larger.empty and simulate and line["samples"].nunique() > 1 and beyond <= _MOST_SAMPLES:
        further = line[line["samples"] == design.samples].assign(samples=beyond, on_grid=False)
        larger = menu.measured(further, simulate, quickly=True)
    before, after = (list(map(menu.design, part.to_dict("records"))) for part in (smaller, larger))
    return [*before, design, *after]

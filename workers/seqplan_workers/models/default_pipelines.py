"""The pipelines that a study of real or realistic counts tries unless it is told otherwise."""

from copy import deepcopy
from typing import Any

# Most real signals are spread over many genes. A panel wins where a few genes carry it all.
ALL_GENES_AND_PANELS: dict[str, Any] = {
    "transform": "log-cpm",
    "selection": ["expressed", "moderated-t"],
    "features": [50, 10],
    "classifier": "ridge",
}
# These can bend their boundary, so they show whether a straight one misses anything.
CURVED_ON_A_PANEL = ALL_GENES_AND_PANELS | {
    "selection": "moderated-t",
    "features": 50,
    "classifier": [
        {"name": "svm", "recalibrate": True},
        {"name": "forest", "trees": 100, "recalibrate": True},
    ],
}


def within(block: dict[str, Any], genes: int) -> dict[str, Any]:
    """Copy one of these blocks for a table of so many genes, which no panel can exceed."""
    sizes = block["features"] if isinstance(block["features"], list) else [block["features"]]
    possible = list(dict.fromkeys(min(size, genes) for size in sizes))
    return deepcopy(block) | {"features": possible if len(possible) > 1 else possible[0]}

"""Ready-made specs. A preset is a YAML file here, whose first line describes it."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Preset(NamedTuple):
    name: str
    description: str
    text: str


@cache
def presets() -> dict[str, Preset]:
    """All presets by name, with `quickstart` first."""
    texts = {
        file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8")
        for file in files(__name__).iterdir()
        if file.name.endswith(".yaml")
    }
    return {
        name: Preset(name, texts[name].splitlines()[0].lstrip("# "), texts[name])
        for name in sorted(texts, key=lambda name: (name != "quickstart", name))
    }

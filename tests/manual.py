"""Reading the code out of the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def code_blocks(page):
    """Return the language and the code of each fenced block."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)

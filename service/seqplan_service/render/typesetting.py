"""Running Typst with fonts that come with seqplan, so that any machine sets the same page."""

import functools
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Literal, cast

import typst

# Typst has a serif and a monospace font built in. Other scripts fall back on the machine's fonts.
_FONT_FOLDERS = {
    "matplotlib": "mpl-data/fonts/ttf",  # DejaVu Sans
    "noto_cjk_sans_jp_regular": ".",  # covers Chinese and Korean too
}
_DOTS_PER_INCH = 200


def font_folders() -> list[Path]:
    return [Path(str(files(package))) / folder for package, folder in _FONT_FOLDERS.items()]


@functools.cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=font_folders())


def typeset(template: bytes, data: Mapping[str, str], format: Literal["pdf", "png"]) -> bytes:
    """Compile a template. It reads `data` as `sys.inputs`: strings, which are never markup."""
    compiler = typst.Compiler(
        template, root=Path(__file__).parent / "report", font_paths=_fonts(), sys_inputs=dict(data)
    )
    return cast(bytes, compiler.compile(format=format, ppi=_DOTS_PER_INCH))

"""Running Typst with fonts that come with seqplan, so that any machine sets the same page."""

import functools
import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, cast

import typst

# Typst has a serif and a monospace font built in. Other scripts fall back on the machine's fonts.
_FONT_FILES = [
    ("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf"),
    ("matplotlib", "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"),
    ("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf"),  # covers Chinese and Korean too
]
_DOTS_PER_INCH = 200


def font_files() -> list[Path]:
    folders = [importlib.util.find_spec(package) for package, _ in _FONT_FILES]
    return [
        Path(str(folder and folder.origin)).parent / file
        for folder, (_, file) in zip(folders, _FONT_FILES, strict=True)
    ]


@functools.cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=font_files())


def typeset(template: bytes, data: Mapping[str, str], format: Literal["pdf", "png"]) -> bytes:
    """Compile a template. It reads `data` as `sys.inputs`: strings, which are never markup."""
    compiler = typst.Compiler(
        template, root=Path(__file__).parent / "report", font_paths=_fonts(), sys_inputs=dict(data)
    )
    return cast(bytes, compiler.compile(format=format, ppi=_DOTS_PER_INCH))

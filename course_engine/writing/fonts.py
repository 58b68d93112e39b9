"""Find an installed font that can draw Chinese text in a figure."""

import logging
import os
import re
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)
# The files of those fonts have names like these.
_CJK_FILES = r"(?i)NotoSans(CJK|SC)|SourceHanSans|wqy|msyh|simhei"


@cache
def families() -> tuple[str, ...]:
    """DejaVu Sans, then one installed Chinese font: naming an absent one would log warnings."""
    fallback = _chinese_font()
    if fallback is None:
        _add_new_chinese_fonts()
        fallback = _chinese_font()
    if fallback is None:
        return ("DejaVu Sans",)
    # Many have no bold, and matplotlib would say so under every title, Chinese or not.
    logging.getLogger("matplotlib.font_manager").addFilter(
        lambda record: f"for {fallback}, now using" not in record.getMessage()
    )
    return ("DejaVu Sans", fallback)


def _chinese_font() -> str | None:
    """The first Chinese font on matplotlib's list whose files can all still be opened."""
    for name in _CJK_FONTS:
        files = {font.fname for font in font_manager.fontManager.ttflist if font.name == name}
        with suppress(Exception):  # A damaged font can raise nearly anything.
            if [FT2Font(file) for file in files]:
                return name
    return None


def _add_new_chinese_fonts() -> None:
    """matplotlib lists the fonts once, so it misses any that were installed after its first run.

    We name the folders to search. Otherwise matplotlib asks the system for every font that it has,
    and on macOS the answer takes many seconds.
    """
    folders = [
        *font_manager.X11FontDirectories,
        *font_manager.OSXFontDirectories,
        *font_manager.MSUserFontDirectories,
    ]
    for path in sorted(font_manager.findSystemFonts(folders)):
        if re.search(_CJK_FILES, os.path.basename(path)):
            with suppress(Exception):
                font_manager.fontManager.addfont(path)

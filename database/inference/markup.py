"""Cells without their HTML and their WordPress shortcodes."""

import html
import re

from askwise.database.table import Cells, trim

_MARKUP = re.compile(r"</[a-z]+\d?>|<(br|p|li|meta|img)\b[^<>]*>", re.IGNORECASE)
_UNSHOWN = re.compile(r"<(script|style)\b.*?(</\1>|$)|<!--.*?(-->|$)", re.IGNORECASE)
_INLINE = re.compile(r"</?(span|b|i|u|em|strong|a)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[/!]?[a-z][^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d+|#x[\da-f]+|[a-z]+);", re.IGNORECASE)
_SHORTCODE = re.compile(r"\[(/?)([a-z][\w-]*)((?:\s[^\[\]]*|/)?)\]")
_MEDIA = "caption|embed|gallery|audio|video|playlist|vc_raw_html|vc_raw_js"
_MEDIA_BLOCK = re.compile(rf"\[({_MEDIA})(?:\s[^\[\]]*)?\][^\[]*\[/\1\]")


def without_markup(cells: Cells) -> Cells:
    """Cells as a web page would show them, if they hold HTML or WordPress's shortcodes."""

    def shown(text: str) -> str:
        text = _TAG.sub(" ", _INLINE.sub("", _UNSHOWN.sub(" ", text)))
        return trim(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))

    joined = "\n".join(cells.texts)
    marked = ("<" in joined and _MARKUP.search(joined)) or (
        "&" in joined and _ENTITY.search(joined)
    )
    if "[" in joined and _SHORTCODE.search(joined):
        cells = cells.rewrite(_without_shortcodes)
    return cells.rewrite(shown) if marked else cells


def _without_shortcodes(text: str) -> str:
    """A shortcode is closed, has settings or is named like code, unlike "[sic]" and "[2 pack]"."""
    closed = {name for slash, name, _ in _SHORTCODE.findall(text) if slash}

    def shown(code: re.Match[str]) -> str:
        _, name, settings = code.groups()
        is_code = name in closed or "_" in name or re.search(r"\w=|/$", settings)
        return " " if is_code or code[0] == "[gallery]" else code[0]

    return trim(_SHORTCODE.sub(shown, _MEDIA_BLOCK.sub(" ", text)))

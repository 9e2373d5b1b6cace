"""Gives simple formulas as plain text, and `FORMULA` for all others."""

import re
from functools import cache, lru_cache
from html import escape
from typing import Any

from selectolax.lexbor import LexborNode

from ....languages import ENGLISH
from ....languages.language import any_of
from ..blocks import FORMULA
from ..formulas import script, whole_or_hole

# No branch reads past the next opening delimiter, so a search takes linear time.
TEX = (
    r"\$\$(?P<display>(?:[^$\n]|\n(?!\s*\n)|\$(?!\$))+)\$\$"
    r"|\\\\?\[(?!\d+[a-z]{2}\])(?P<bracketed>(?:[^\\]|\\(?![][])|\\\[\d+[a-z]{2}\])+?)\\\\?\]"
    r"|(?P<environment>\\begin\{(?P<name>\w+\*?)\}(?s:(?!\\begin\{(?P=name)\}).){0,3000}?"
    r"\\end\{(?P=name)\})"
    r"|\\\\?\((?P<parenthesised>(?:[^\\]|\\(?![()]))+?)\\\\?\)"
    r"|\$(?<![\w$\\]\$)(?![\d.,]+ [a-z]{2,} )(?P<inline>[^\s$](?:[^$`\n]|\n(?!\s*\n))*(?<![\s\\])"
    r"|[^$`\n\\]*\\[a-zA-Z][^$`\n]*| [a-zA-Z](?:[_^][^$`\n]*| ))\$"
    rf"(?=(?:{any_of(ENGLISH.formula_suffixes)})\b|[^\w${{(]|$)"
)
"""Matches a formula between any of the delimiters that MathJax knows."""
_LONGEST_SIMPLE = 80
_SPACING = re.compile(r"\\(?:[,;:! ]|q?quad\b|(?:display|text|script)style\b|left\b|right\b)|~")
_FONT = re.compile(r"\\(?:text(?:rm|it|bf|tt)?|math(?:rm|it|bf|sf|tt)|mbox|operatorname) ?(?=\{)")
_SCRIPT = re.compile(r"([_^])(?:(\w)|\{([-+\w]+)\})")
_DEGREE = re.compile(r"\^(?:\\circ\b|\{\\circ ?\})")
_ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
_ACCENTED = re.compile(r"\\(bar|hat|tilde)(?: ([A-Za-z])|\{([A-Za-z])\})")
_MACRO = re.compile(r"\\([a-zA-Z]+|[$#])")
_STRUCTURE = re.compile(rf"[\\^_&∑∏∫{FORMULA}]")
_LINEAR_MATHML = frozenset("-text math mi mn mo mrow mspace mstyle mtext semantics".split())
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))


@cache
def text_macros() -> Any:
    """Return pylatexenc's table of what each macro prints."""
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()


def _symbol(macro: re.Match[str]) -> str:
    printed = getattr(text_macros().get_macro_spec(macro[1]), "simplify_repl", None)
    is_symbol = isinstance(printed, str) and (len(printed) == 1 or printed == macro[1])
    return str(printed) if is_symbol else macro[0]


def _script(found: re.Match[str]) -> str:
    return script(found[2] or found[3], is_raised=found[1] == "^")


@lru_cache(maxsize=1024)
def tex_text(tex: str) -> str:
    """Return a formula as text if it is a short line of symbols, and otherwise `FORMULA`."""
    if len(tex) > _LONGEST_SIMPLE:
        return FORMULA
    tex = _ACCENTED.sub(lambda found: (found[2] or found[3]) + _ACCENTS[found[1]], tex)
    text = _SCRIPT.sub(_script, _DEGREE.sub("°", _FONT.sub("", _SPACING.sub(" ", tex))))
    text = _MACRO.sub(_symbol, text.replace("\\%", "%")).replace("{", "").replace("}", "")
    return FORMULA if _STRUCTURE.search(text) else " ".join(text.split())


def found_tex(match: re.Match[str]) -> tuple[str, bool]:
    """Return the formula that `TEX` matched, and whether it stands on a line of its own."""
    displayed = match["display"] or match["bracketed"] or match["environment"]
    return displayed or match["parenthesised"] or match["inline"], bool(displayed)


def math_element(tex: str, is_displayed: bool = False) -> str:
    """Write a formula as HTML on one line, which Markdown will leave alone."""
    source = escape(" ".join(tex.split())).replace("|", "&#124;")
    return f'<math alttext="{source}" display="{"block" if is_displayed else "inline"}"></math>'


def _mathml_text(node: LexborNode) -> str:
    if node.tag in ("annotation", "annotation-xml"):
        return ""
    if node.is_text_node:
        return node.text().strip("\n\t ").translate(_INVISIBLE_OPERATORS)
    parts = list(filter(None, map(_mathml_text, node.iter(include_text=True))))
    if len(parts) == 2 and (node.tag == "msub" or (node.tag == "msup" and parts[0].isdigit())):
        return parts[0] + script(parts[1], is_raised=node.tag == "msup")
    return "".join(parts) if node.tag in _LINEAR_MATHML else FORMULA


def read_formula(node: LexborNode) -> tuple[str, str, bool]:
    """Return a rendered formula's plain text, its source, and whether it is displayed."""
    math = node.css_first("math") or node.css_first("img") or node
    annotation = math.css_first('annotation[encoding*="tex" i]')
    tex = math.attrs.sget("alttext") or math.attrs.sget("alt") or (annotation and annotation.text())
    if node.tag == "script":
        tex = node.text()
    is_displayed = math.attrs.sget("display") == "block" or "display" in node.attrs.sget("type")
    if tex:
        return tex_text(tex), tex, is_displayed
    is_short = math.tag == "math" and len(math.css("*")) < _LONGEST_SIMPLE
    return whole_or_hole(_mathml_text(math) if is_short else ""), math.text(), is_displayed

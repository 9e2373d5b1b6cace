"""Rewrites the inline syntax of Markdown's dialects and of its site builders as CommonMark."""

import re
from html import escape

from ....records import Omission
from ..blocks import FORMULA
from .elements import label, omitted
from .maths import TEX, found_tex, math_element
from .sphinx import role_html

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ATTRIBUTE = r"""(?:[#.][\w:-]+|[\w-]+=(?:"[^"{}]*"|'[^'{}]*'|[^\s"'{}]+))"""
# The first match wins, so nothing is rewritten in code. No branch reads past its next opening.
_SYNTAX = re.compile(
    r"(?=[`<\\$\[{!%=+:^~])(?:"
    r"(?P<code>``(?:[^`\n]|`(?!`))+``|`(?:[^`\n]|\n(?!\s*\n))+`|\\[`<${])"
    r"|(?P<comment><!--(?:(?:(?!<!--)[\s\S])*?-->)?)"
    rf"""|(?P<tag></?(?P<tag_name>[A-Za-z][\w.-]*)(?:\s(?:[^<>{{}}"]|"[^"<]*"|{_BRACES})*|/)?>)"""
    r"|(?P<role>[{:](?P<role_name>[\w:+-]{1,30})[}:]`(?P<role_text>[^`]+)`)"
    r"|(?P<aside>\{/\*(?:(?!\{/\*)[\s\S])*?\*/\}|%%(?<!\S%%)(?:[^%]|%(?!%))*%%|\{# [^#]* #\})"
    r"|(?P<variable>\{\{(?:[^{}]|\{[^{}]*\})*\}\})"
    r"|(?P<wikilink>!?\[\[(?P<target>[^\[\]|\n]+)(?:\|(?P<alias>[^\[\]\n]*))?\]\](?!\())"
    r"|(?P<reference>\[(?<![\w\]]\[)(?P<linked>[^\[\]]+)\]\[(?![\d^])[^\[\]\n]*\])"
    r"|(?P<highlight>==(?<![\w=]==)(?P<highlighted>[^=\s][^=\n]*)(?<!\s)==(?![\w=]))"
    r"|(?P<deleted>\{--(?P<struck>[^{}]*)--\})|(?P<inserted>(?:\{\+\+|\^\^)(?P<new>\w[^{}^\n]*)(?:\+\+\}|\^\^))"
    r"|(?P<raised>\^(?<=\w\^)[-+]?\w{1,9}\^)|(?P<lowered>~(?<=\w~)\w{1,9}~(?!~))"
    r"|(?P<untitled>\[(?<!!\[)\]\([^()\s]+\))"
    r"|(?P<keys>\+\+(?<!\S\+\+)\w+(?:\+\w+){0,4}\+\+)"
    # Template tags, attribute lists, note marks, Pandoc's citations, icons and Obsidian's ids.
    rf"|(?P<nothing>\{{%[^%]*%\}}|\{{:[^{{}}\n]*\}}|\{{ *{_ATTRIBUTE}(?: +{_ATTRIBUTE})* *\}}"
    r"|\[\^[^\[\]\s]+\]|\^\[[^\[\]]*\]|\[-?@[^\[\]]+\](?![(\[])"
    r"|:(?<![\w:/]:)[a-z][a-z0-9_-]+:(?![\w:/`])|\^(?<=\s\^)[a-zA-Z0-9-]+(?= *$))"
    rf"|(?P<tex>{TEX})"
    rf"|(?P<expression>{_BRACES}))",
    re.MULTILINE,
)
_END_TAG = re.compile(r"</([A-Za-z][\w.-]*)")
_PHRASING = frozenset(
    "a abbr b big cite code del dfn em font i ins kbd mark q s samp small span strike strong sub "
    "sup tt u var".split()
)
_EMPTY = frozenset(("br", "img", "wbr"))
# These would swallow the text that follows a mention of them.
_RAW = frozenset("iframe noscript pre script select style template textarea title".split())
# Markdown in these is read even if no blank line comes first.
_WRAPPERS = frozenset("aside center details div figure section summary".split())
_PROSE_ON_THE_NEXT_LINE = re.compile(r" *\n {0,3}[^<\s]")
_TEX_SIGN = re.compile(r"[\\^_=]")
_PUNCTUATION = {ord(mark): f"&#{ord(mark)};" for mark in "*_[]|`\\~"}
_STRING = re.compile(r"""\{(["'`])(.*)\1\}""")
_INLINE_LEXER = re.compile(r"^`#!\w+ ")
_TITLE = re.compile(r'\s(?:label|title)="([^"]*)"')
_NEARBY = 80


def _starts_line(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - _NEARBY) : match.start()]
    return not before.rpartition("\n")[2].strip()


def _ends_line(match: re.Match[str]) -> bool:
    return not match.string[match.end() : match.end() + _NEARBY].partition("\n")[0].strip()


def _hole(match: re.Match[str]) -> str:
    """Stand in for what only the site's builder could fill in."""
    is_alone = _starts_line(match) and _ends_line(match)
    return f"\n{omitted(Omission.CODE, match[0])}\n" if is_alone else FORMULA


class InlineRewriter:
    """Rewrites one document, in which it knows the tags that are ever closed."""

    def __init__(self, prose: str, is_mdx: bool) -> None:
        self._closed = set(_END_TAG.findall(prose))
        self._is_mdx = is_mdx

    def rewrite(self, text: str) -> str:
        return _SYNTAX.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        found = match[0]
        match match.lastgroup:
            case "comment":
                return found if found.endswith("-->") else escape(found)
            case "tag":
                return self._tag(match)
            case "role":
                html = role_html(match["role_name"], match["role_text"])
                return html.translate(_PUNCTUATION)
            case "aside":
                return omitted(Omission.HIDDEN, found, "span").translate(_PUNCTUATION)
            case "variable":
                return "" if found[2] in "<%" and _starts_line(match) else _hole(match)
            case "wikilink":
                return _wikilink(match)
            case "reference":  # Its definition may be in another file.
                return f"[{self.rewrite(match['linked'])}]()"
            case "highlight":
                return f"<b>{self.rewrite(match['highlighted'])}</b>"
            case "code":
                return _INLINE_LEXER.sub("`", found) if found.startswith("`#!") else found
            case "deleted":
                return f"<del>{match['struck']}</del>"
            case "inserted":
                return match["new"]
            case "raised":
                return f"<sup>{found[1:-1]}</sup>"
            case "lowered":
                return found[1:-1]
            case "untitled":  # MyST fills in its target's title.
                return _hole(match)
            case "keys":
                return found.strip("+").title()
            case "nothing":
                return ""
            case "tex":
                return self._tex(match)
            case "expression" if self._is_mdx:
                return string[2] if (string := _STRING.fullmatch(found)) else _hole(match)
        return found

    def _tex(self, match: re.Match[str]) -> str:
        tex, is_displayed = found_tex(match)
        is_escaped_bracket = match[0][0] == "\\" and len(tex) > 1 and not _TEX_SIGN.search(tex)
        return match[0] if is_escaped_bracket else math_element(tex, is_displayed)

    def _tag(self, match: re.Match[str]) -> str:
        """Keep a tag that is used, and show one that is only spoken of."""
        found, name = match[0], match["tag_name"]
        has_attributes, is_empty = "=" in found, found.endswith("/>")
        is_closed = name in self._closed
        if name[0].isupper() and not name.isupper():
            return _component(match) if is_closed or is_empty else escape(found)
        if self._is_mdx and "{" in found:
            found = f"<{name}{'/' * is_empty}>"
        name = name.lower()
        if name in _EMPTY or is_empty or (name in _PHRASING and (is_closed or has_attributes)):
            return found
        starts_line, ends_line = _starts_line(match), _ends_line(match)
        if found[1] == "/":
            is_used = True
        elif name in _RAW:
            is_used = is_closed and (starts_line or has_attributes)
        else:
            is_a_word = match.string[match.end() : match.end() + 1] in " ,." and not starts_line
            is_used = has_attributes or (is_closed and not is_a_word) or (starts_line and ends_line)
        if not is_used:
            return escape(found)
        opens_prose = _PROSE_ON_THE_NEXT_LINE.match(match.string, match.end())
        return f"{found}\n" if name in _WRAPPERS and opens_prose else found


def _component(match: re.Match[str]) -> str:
    """Take a JSX component's tag off its text."""
    if match[0].endswith("/>"):
        return _hole(match)
    if not (_starts_line(match) and _ends_line(match)):
        return ""
    title = _TITLE.search(match[0])
    return f"\n{label(title[1]) if title else ''}\n"


def _wikilink(match: re.Match[str]) -> str:
    if match[0][0] == "!":  # It embeds a picture or another note.
        return "<img>"
    page, _, section = match["target"].rstrip("\\").partition("#")
    if "," in page and not any(map(str.isalpha, page)):  # It is a nested list of numbers.
        return match[0]
    return f"[{match['alias'] or page.rpartition('/')[2] or section.lstrip('^')}]()"

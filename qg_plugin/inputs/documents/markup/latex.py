"""LaTeX articles, books and Beamer slides."""

import re
from collections.abc import Iterator
from html import escape
from itertools import takewhile
from typing import Any

from pylatexenc import latexwalker as tex
from pylatexenc.latex2text import LatexNodes2Text

from ....errors import QGError
from ....languages import ENGLISH
from ....languages.language import Words, any_of
from ....records import Block, Omission
from ..blocks import FORMULA
from ..file import DocumentFile
from . import latex_macros as known
from .elements import INCLUDED, note_once, omitted, with_line_feeds
from .maths import found_tex, math_element, text_macros
from .parsing import read_html

_VERBATIM = re.compile(
    r"(?P<comment>%(?<!\\%).*(?:\n[ \t]*(?=\S))?)|\\[\\%]"
    rf"|\\begin\{{(?P<environment>{'|'.join(known.VERBATIM)})\*?\}}"
    r"(?P<listing>(?s:.*?))(?:\\end\{(?P=environment)\*?\}|\Z)"
    r"|\\iffalse\b(?P<unused>(?s:.*?))(?:\\fi\b|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<bar>[^\w\s{}\[])(?P<code>.{0,200}?)(?P=bar)"
    r"|\\(?:url|path|lstinline)\{(?P<address>[^{}]*)\}|(?P<link>\\href)\{[^{}]*\}"
)
_DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?new|provide|DeclareRobust)[cC]ommand\*?|def)\s*\{?\\([a-zA-Z]+)\}?\s*"
    r"(?:\[(\d)\](\[[^\[\]]*\])?|((?:#\d)*))\s*(?=\{)"
)
_MATHS = re.compile(
    r"(?P<escape>\\[\\$])"
    r"|\$\$(?P<display>(?:[^$\n]|\n(?!\s*\n)|\$(?!\$))+)\$\$"
    r"|\$(?P<inline>(?:[^$\\\n]|\\.|\\?\n(?!\s*\n))+)\$"
    r"|\\\[(?P<bracketed>(?:[^\\]|\\[^][])+)\\\]|\\\((?P<parenthesised>(?:[^\\]|\\[^()])+)\\\)"
    rf"|\\begin\{{(?P<name>(?:{'|'.join(known.MATHS)})\*?)\}}"
    r"(?P<environment>(?s:(?!\\begin\{(?P=name)\}).)*?)\\end\{(?P=name)\}|\$|\\[][()]"
)
_PLAIN_RUN = re.compile(r"[^\\{}]+")
_ACCENTED = re.compile(r"\\.[ {]*(?:\w|\\[ij])[ }]*")
_ALIAS = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\[][]")
# A pointer in brackets, such as "(see Figure 2)", is no part of what its sentence says.
_POINTER = re.compile(rf"\s?\((?=[^()<]{{0,40}}\))[^()]*{known.CROSS_REFERENCE}[^()]*\)")
_DOCUMENT = re.compile(r"(?s)\\begin\{document\}(.*?)(?:\\end\{document\}|\Z)")
_OVERLAY = re.compile(r"(\\[a-zA-Z]+|\\begin\{\w+\})<[-+\d,.| ]+>")
_BRACE = re.compile(r"\\.|[{}]")
_MACRO = re.compile(r"\\([a-zA-Z]+)")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
# Private-use characters enclose the number of a piece of HTML that LaTeX's syntax must not touch.
_PROTECTED = re.compile("\uf8f0(\\d+)\uf8f1")
_CITATION = re.compile(rf"\s?{known.CITATION}")
_CITATION_AS_A_WORD = re.compile(
    rf"(\b(?i:{any_of(ENGLISH.citing_words)})\s){known.CITATION}"
    rf"|(?:(?<=[.>]\s)|(?<=<p>)){known.CITATION}(?=\s[a-z])"
)
# "Figure 2 shows" reads rightly as "The figure shows", unless a panel or a range follows.
_NUMBERED_PART = re.compile(
    rf"(?P<opening>(?:(?<=[.?!>])|\A)\s{{0,80}})?\b(?:{ENGLISH.article.pattern})?"
    rf"(?P<part>(?i:{any_of(Words(ENGLISH.numbered_parts))}))\s?{known.CROSS_REFERENCE}"
    r"(?![\w(–-]|\.\w)"
)
_SPECIALS = {"~": " ", "``": "“", "''": "”", "--": "–", "---": "—", "&": " "}
_LONGEST_DEFINITION, _DEEPEST_EXPANSION = 1000, 6


def _group_at(text: str, start: int) -> str | None:
    """Return what the braces at `start` enclose, or None if that is very long."""
    depth = 0
    for brace in _BRACE.finditer(text, start, start + _LONGEST_DEFINITION):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return text[start + 1 : brace.start()]
    return None


def _in_parts(run: re.Match[str]) -> str:
    """Break a long run of text with empty groups, as pylatexenc takes quadratic time over one."""
    return re.sub(r"(?s).{1,2000}\s*", r"\g<0>{}", run[0]) if len(run[0]) > 2000 else run[0]


def _without_number(found: re.Match[str]) -> str:
    words = ENGLISH.numbered_parts[found["part"].lower()]
    opens_sentence = found["opening"] is not None and found[0].lstrip()[0].isupper()
    return (found["opening"] or "") + (words.capitalize() if opens_sentence else words)


def _arguments(node: Any) -> list[Any]:
    return list(getattr(node.nodeargd, "argnlist", None) or [])


def _source(node: Any) -> str:
    """Return an argument as it was typed, without its braces."""
    source: str = node.latex_verbatim() if node else ""
    return source[1:-1] if isinstance(node, tex.LatexGroupNode) else source


def _omitted(reason: Omission, source: str, tag: str = "div") -> str:
    return omitted(reason, _PROTECTED.sub("…", source), tag)


class _Converter:
    """Writes one file as HTML."""

    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._protected: list[str] = []
        self._definitions: dict[str, str] = {}
        self._printer = LatexNodes2Text(text_macros())
        self._depth = self._budget = 0

    def convert(self, text: str) -> str:
        text = _OVERLAY.sub(r"\1", _VERBATIM.sub(self._verbatim, text.replace("\uf8f0", "")))
        text, signatures = self._without_definitions(text)
        self._context, self._budget = known.context(signatures), len(text) + 100_000
        preamble, body = "", text
        if document := _DOCUMENT.search(text):
            preamble, body = text[: document.start()], document[1]
        # A macro that only opens or closes an environment cannot be parsed on its own.
        aliases = {name: one for name, one in self._definitions.items() if _ALIAS.fullmatch(one)}
        html = self._parsed(_MACRO.sub(lambda macro: aliases.get(macro[1], macro[0]), body))
        html = _CITATION.sub("", _CITATION_AS_A_WORD.sub(rf"\1{FORMULA}", html))
        html = _NUMBERED_PART.sub(_without_number, _POINTER.sub("", html))
        html = html.replace(known.CROSS_REFERENCE, FORMULA)
        html = _PROTECTED.sub(lambda number: self._protected[int(number[1])], html)
        return _omitted(Omission.FRONT_MATTER, preamble) + html

    def _without_definitions(self, text: str) -> tuple[str, dict[str, str]]:
        """Learn the document's own macros. Return the rest of the text, and their signatures."""
        signatures, rest, end = {}, [], 0
        while found := _DEFINITION.search(text, end):
            body = _group_at(text, found.end())
            rest.append(text[end : found.start()])
            end = found.end() if body is None else found.end() + len(body) + 2
            if not known.is_known(name := found[1]):
                self._definitions[name] = body or ""
                count, has_default = int(found[2] or len(found[4]) // 2), bool(found[3])
                signatures[name] = "[" * has_default + "{" * (count - has_default)
        return "".join([*rest, text[end:]]), signatures

    def _protect(self, html: str) -> str:
        self._protected.append(html)
        return f"\uf8f0{len(self._protected) - 1}\uf8f1"

    def _verbatim(self, found: re.Match[str]) -> str:
        """Take out comments, and put a number in the place of text that is not LaTeX."""
        if found["comment"] or found["link"]:
            return ""
        if found["environment"] == "comment" or found["unused"] is not None:
            html = omitted(Omission.HIDDEN, found["listing"] or found["unused"] or "")
        elif found["environment"]:
            html = omitted(Omission.CODE, found["listing"])
        elif code := found["code"] or found["address"]:
            html = f"<code>{escape(code)}</code>"
        else:
            return found[0]
        return self._protect(html)

    def _maths(self, found: re.Match[str]) -> str:
        """Take out a formula. Left to the parser, one stray `$` would swallow all that follows."""
        if found["escape"]:
            return found[0]
        source, is_displayed = found_tex(found)
        if not source:  # A delimiter with no partner leaves a hole.
            source, is_displayed = "\\", found[0] != "$"
        return self._protect(self._formula(source, is_displayed))

    def _parsed(self, text: str) -> str:
        text = _PLAIN_RUN.sub(_in_parts, _MATHS.sub(self._maths, text))
        return self._html(tex.LatexWalker(text, self._context).get_latex_nodes()[0])

    def _html(self, nodes: list[Any]) -> str:
        return "".join(self._pieces([node for node in nodes if node]))

    def _pieces(self, nodes: list[Any]) -> Iterator[str]:
        for before, node, after in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
            match node:
                case tex.LatexCharsNode():
                    yield _PARAGRAPH_BREAK.sub("<p>", escape(node.chars.replace("`", "‘")))
                case tex.LatexGroupNode():
                    inner = self._html(node.nodelist)
                    is_bold = _source(node).startswith(("\\bf ", "\\bf\n", "\\bfseries"))
                    yield f"<b>{inner}</b>" if is_bold else inner
                case tex.LatexSpecialsNode():
                    yield _SPECIALS.get(node.specials_chars) or escape(node.specials_chars)
                case tex.LatexEnvironmentNode():
                    yield self._environment(node)
                case tex.LatexMacroNode():
                    yield self._macro(node, before, after)

    def _formula(self, source: str, is_displayed: bool) -> str:
        source = _PROTECTED.sub("\\\\", source)
        expanded = _MACRO.sub(lambda macro: self._definitions.get(macro[1], macro[0]), source)
        return math_element(source if is_displayed else expanded.replace("#", "\\"), is_displayed)

    def _macro(self, node: Any, before: Any, after: Any) -> str:
        name, arguments = node.macroname, _arguments(node)
        if name in self._definitions:
            is_spaced = "\\xspace" in self._definitions[name]
            return self._expanded(name, arguments) + node.macro_post_space * is_spaced
        if name in known.INCLUDES:
            note_once(self._notes, INCLUDED)
        if name in known.OMITTED:
            return _omitted(known.OMITTED[name], "".join(map(_source, arguments[-1:])), "span")
        if name in known.MACROS:
            template = known.MACROS[name][1]
            if node.len > _LONGEST_DEFINITION and "{}" not in template:  # A brace is not closed.
                template = "{}"
            text = self._html(arguments[-1:]) if "{}" in template else ""
            if name == "item":
                is_term = sum(map(str.isalpha, text)) > 2
                return f"<li><b>{text.rstrip(':.')}</b>: " if is_term else "<li>"
            return template.replace("{}", text)
        if name in known.WORDS:
            return known.WORDS[name] + node.macro_post_space
        if name == "ensuremath":
            return self._formula("".join(map(_source, arguments)), False)
        printed = getattr(text_macros().get_macro_spec(name), "simplify_repl", None)
        if isinstance(printed, str) and printed:  # It is a symbol, or a pattern such as a fraction.
            return FORMULA if "%" in printed else escape(printed)
        if callable(printed) and _ACCENTED.fullmatch(node.latex_verbatim()):
            return escape(self._printer.macro_node_to_text(node))
        # An unknown macro prints a word, unless it styles an argument or has a line to itself.
        rest = node.macro_post_space + getattr(after, "chars", "")
        is_alone = rest.startswith("\n") and getattr(before, "chars", "\n").endswith("\n")
        if arguments or is_alone or (isinstance(after, tex.LatexGroupNode) and after.nodelist):
            return self._html(arguments[-1:])
        return FORMULA + node.macro_post_space

    def _expanded(self, name: str, arguments: list[Any]) -> str:
        """Expand a macro of the document's own, within limits that stop runaway definitions."""
        sources = {f"#{number}": _source(one) for number, one in enumerate(arguments, 1)}
        text = re.sub(r"#\d", lambda one: sources.get(one[0], ""), self._definitions[name])
        self._budget -= len(text) + 1
        if self._budget < 0 or self._depth >= _DEEPEST_EXPANSION:
            return FORMULA
        self._depth += 1
        html = self._parsed(text)
        self._depth -= 1
        return html

    def _environment(self, node: Any) -> str:
        name, children = node.environmentname.rstrip("*"), node.nodelist
        if name in known.OMITTED_ENVIRONMENTS:
            return _omitted(known.OMITTED_ENVIRONMENTS[name], node.latex_verbatim())
        if name in known.TABLES:
            return self._table(children)
        # Groups that touch the environment's start are its arguments.
        groups = list(takewhile(lambda one: isinstance(one, tex.LatexGroupNode), children))
        if len(groups) == 1 and _source(groups[0]).startswith(("\\bf", "\\it", "\\em")):
            groups = []
        opening = ""
        if name == "frame":
            opening = f"<h2>{self._html(groups[:1])}</h2>"
        elif name in known.BLOCKS:
            opening = f"<summary>{self._html(_arguments(node))}</summary>"
        tag = "ul" if name in known.LISTS else "section"
        return f"<{tag}>{opening}{self._html(children[len(groups) :])}</{tag}>"

    def _table(self, nodes: list[Any]) -> str:
        rows: list[list[list[Any]]] = [[[]]]
        for node in nodes:
            if getattr(node, "macroname", "") in ("\\", "tabularnewline"):
                rows.append([[]])
            elif getattr(node, "specials_chars", "") == "&":
                rows[-1].append([])
            else:
                rows[-1][-1].append(node)
        return f"<table>{''.join('<tr>' + ''.join(map(self._cell, row)) for row in rows)}</table>"

    def _cell(self, nodes: list[Any]) -> str:
        spans = (one for one in nodes if getattr(one, "macroname", "") == "multicolumn")
        columns = next((_source(_arguments(one)[0]) for one in spans if _arguments(one)), "1")
        return f'<td colspan="{escape(columns)}">{self._html(nodes)}'


def read(file: DocumentFile) -> list[Block]:
    try:
        return read_html(_Converter(file.notes).convert(with_line_feeds(file.text())))
    except RecursionError:
        raise QGError("its braces or environments nest too deeply, or are never closed") from None

"""Rewrites the block syntax of MkDocs, MyST, Docusaurus and Obsidian as CommonMark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ....records import Omission
from . import sphinx
from .elements import INCLUDED, label, note_once, omitted, open_omitted

_FENCE = re.compile(r"(?:> ?)* *(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_COLON_FENCE = re.compile(r"(:{3,}|/{3,})(.*)")
_DIRECTIVE = re.compile(r" *\{([\w:-]+)\}(.*)")
_COLON_TITLE = re.compile(r" *[\w-]+(?:\[(.*)\]| *\| (.*)| +([^{]*))")
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_ADMONITION = re.compile(r"""(?:!!!|\?\?\?\+?) *\w[^"]*(?:"(.*)")?|===[+!]* +["'](.*)["']""")
_CALLOUT = re.compile(r"((?:> ?)+)\[![\w-]+\][-+]?(.*)")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]:(.*)")
_DEFINITION = re.compile(r":[ \t]+(.*)")
_FIELD = re.compile(r":(\w[^:`]*):(?: +|$)(.*)")
_ICON = re.compile(r":[a-z0-9_-]+:")
_INCLUDE = re.compile(r"-+8<-+|\{!.*!\}$|\{%-? *include|!\[\[[^.]*\]\]$")
_MODULE = re.compile(
    r"""import (?:["']|[\w*].* from ["']|(?:\w+, )?\{)|export (?:const|default|function) """
)
_LIQUID_CODE = re.compile(r"\{(?:%-?|\{<) *highlight\b")
_LIQUID_CODE_END = re.compile(r" *\{(?:%-? *end|\{< */ *)highlight\b")
# Abbreviations, MyST's targets and comments, and the place of a table of contents.
_NO_TEXT = re.compile(r"\*\[[^\]]+\]:.*|\([\w:.-]+\)=|\[+_?(?:TOC|toc)_?\]+|\+\+\+.*")
_MAY_BE_SYNTAX = frozenset("!%(*+-/:=>?[{ie")
_INDENT = 4

Piece = tuple[bool, str]
"""Whether some text is prose, whose inline syntax is still to be rewritten, and the text."""


@dataclass
class _Container:
    """A note, tab, definition or footnote, which holds the lines indented under it."""

    indent: int
    end: str = ""


def _label(title: str | None, margin: str) -> str:
    return f"{margin}{label(title)}\n" if title and title.strip() else ""


class _Rewriter:
    def __init__(self, text: str, is_mdx: bool, notes: list[str]) -> None:
        self._lines = text.split("\n")[::-1]  # The next line is the last.
        self._is_mdx, self._notes = is_mdx, notes
        self._containers: list[_Container] = []
        self._directive_fences: list[str] = []
        self.pieces: list[Piece] = []

    def rewrite(self) -> None:
        follows_blank = True
        while self._lines:
            line = self._lines.pop()
            if not (text := line.strip()):
                self.pieces.append((True, ""))
            else:
                if self._containers:
                    self._close_containers(line, follows_blank)
                self._rewrite_line(self._dedented(line), text, follows_blank)
            is_prose, last = self.pieces[-1]
            follows_blank = not (is_prose and last)

    def _close_containers(self, line: str, follows_blank: bool) -> None:
        indent = len(line) - len(line.lstrip())
        while self._containers and indent < self._containers[-1].indent + 2:
            if self._containers[-1].end and not follows_blank and not _FOOTNOTE.match(line):
                return  # A footnote's first paragraph need not be indented.
            self.pieces.append((False, f"\n{self._containers.pop().end}\n"))

    def _dedented(self, line: str) -> str:
        if self._is_mdx:  # MDX has no indented code, and indents freely inside its components.
            return line.lstrip()
        most = _INDENT * len(self._containers)
        return line[:most].lstrip() + line[most:] if most else line

    def _take_until(self, is_end: re.Pattern[str]) -> str:
        taken = []
        while self._lines and not is_end.match(line := self._lines.pop()):
            taken.append(line)
        return "\n".join(taken)

    def _take_fenced(self, fence: str, is_indented: bool, is_quoted: bool) -> str:
        """Take the lines up to the closing fence, or to the end of the list item or quotation."""
        taken = [fence]
        while self._lines:
            line = self._lines[-1]
            leaves_item = is_indented and line[:1].strip() and not taken[-1].strip()
            if (is_quoted and not line.lstrip().startswith(">")) or leaves_item:
                break
            self._lines.pop()
            if (marks := line.strip(" >")).startswith(fence) and not marks.strip(fence[0]):
                break
            taken.append(line)
        return "\n".join(taken[1:])

    def _set_aside(self, reason: Omission, text: str, margin: str) -> None:
        self.pieces.append((False, f"\n{margin}{omitted(reason, text)}\n"))

    def _rewrite_line(self, line: str, text: str, follows_blank: bool) -> None:
        margin = line[: len(line) - len(line.lstrip())]
        if ("```" in text or "~~~" in text) and (fence := _FENCE.match(text)):
            self._fence(fence[1], fence[2], margin, is_quoted=text[0] == ">")
        elif text[0] not in _MAY_BE_SYNTAX:
            self.pieces.append((True, line))
        elif fence := _COLON_FENCE.match(text):
            self._fence(fence[1], fence[2], margin)
        elif follows_blank and not margin and _MODULE.match(text):
            self._set_aside(Omission.CODE, f"{text} {self._take_until(re.compile(' *$'))}", "")
        elif _LIQUID_CODE.match(text):
            self._set_aside(Omission.CODE, self._take_until(_LIQUID_CODE_END), margin)
        elif _INCLUDE.match(text):
            note_once(self._notes, INCLUDED)
            is_list = text.endswith("-")
            self._set_aside(Omission.CODE, self._take_until(_INCLUDE) if is_list else text, margin)
        elif follows_blank and text.startswith("% "):
            self._set_aside(Omission.HIDDEN, text, margin)
        else:
            self.pieces.append((True, self._marked_up(line, text, margin)))

    def _marked_up(self, line: str, text: str, margin: str) -> str:
        indent = len(margin) + _INDENT * len(self._containers)
        if note := _ADMONITION.fullmatch(text):
            self._containers.append(_Container(indent))
            return "\n" + _label(note[1] or note[2], margin)
        if note := _FOOTNOTE.match(text):
            self._containers.append(_Container(indent, "</div>"))
            return f"\n{open_omitted(Omission.FOOTNOTE)}\n\n{note[1].strip()}"
        if definition := _DEFINITION.match(text):
            self._mark_term()
            self._containers.append(_Container(indent))
            return f"\n{margin}{definition[1]}"
        if (field := _FIELD.match(text)) and not _ICON.match(text):
            return f"{margin}- {field[1]}: {field[2]}"
        if callout := _CALLOUT.match(text):
            return _label(callout[2], margin + callout[1]) + margin + callout[1]
        return "" if _NO_TEXT.fullmatch(text) else line

    def _mark_term(self) -> None:
        """Make the line before a definition its term."""
        for at in range(len(self.pieces) - 1, max(len(self.pieces) - 3, -1), -1):
            is_prose, line = self.pieces[at]
            if not is_prose:
                return
            if term := line.strip():
                margin = line[: line.index(term)]
                self.pieces[at] = True, "\n" + _label(f"<dfn>{term}</dfn>", margin)
                return

    def _fence(self, fence: str, info: str, margin: str, is_quoted: bool = False) -> None:
        """Take a fence off prose, or set aside all that it encloses."""
        is_code_fence = fence[0] in "`~"
        if not info and self._directive_fences[-1:] == [fence]:
            self._directive_fences.pop()
            self.pieces.append((True, ""))
            return
        directive = _DIRECTIVE.match(info)
        name = directive[1].rpartition(":")[2] if directive else ""
        if sphinx.includes_a_file(name):
            note_once(self._notes, INCLUDED)
        is_prose = name in sphinx.NOTES or name in sphinx.TITLED or name in sphinx.CONTAINERS
        if name in sphinx.LEFT_OUT or (is_code_fence and not is_prose and info != "mdx-code-block"):
            code = self._take_fenced(fence, len(margin) > 1, is_quoted)
            self._set_aside(sphinx.LEFT_OUT.get(name, Omission.CODE), code, margin)
            return
        if is_code_fence:
            self._directive_fences.append(fence)
        if directive:
            self._skip_options()
            argument = directive[2].strip()
            opening = margin + argument if name in sphinx.NOTES else ""
            opening = _label(argument, margin) if name in sphinx.TITLED else opening
        else:
            title = _COLON_TITLE.match(info)
            opening = _label(title and (title[1] or title[2] or title[3]), margin)
        self.pieces.append((True, f"\n{opening}"))

    def _skip_options(self) -> None:
        if self._lines and self._lines[-1].strip() == "---":
            self._lines.pop()
            self._take_until(re.compile(" *---"))
        while self._lines and _OPTION.match(self._lines[-1].strip()):
            self._lines.pop()


def pieces(text: str, is_mdx: bool, notes: list[str]) -> Iterator[Piece]:
    """Yield the text in stretches of prose and of HTML, which line feeds are to join."""
    rewriter = _Rewriter(text.expandtabs(_INDENT), is_mdx, notes)
    rewriter.rewrite()
    for is_prose, run in groupby(rewriter.pieces, lambda piece: piece[0]):
        yield is_prose, "\n".join(line for _, line in run)

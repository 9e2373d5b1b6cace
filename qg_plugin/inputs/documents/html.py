"""HTML, and Markdown by way of it. Word files and EPUB come through here too."""

import re
from collections.abc import Iterator

from lxml import etree, html

from ...records import Block
from .blocks import FORMULA, SUPERSCRIPTS, ends_sentence, tidy
from .file import DocumentFile
from .plain import is_title_case, read_plain, unwrapped

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption "
    "figure footer form header hr li main nav ol p pre section summary table td th tr ul".split()
)
_NEVER_PROSE = frozenset(
    "annotation annotation-xml button del dialog footer head iframe nav noscript object pre rt s "
    "script select style svg template textarea title".split()
)
_AROUND_THE_TEXT = frozenset(
    "banner bibliography breadcrumb breadcrumbs comments complementary contentinfo cookie cookies "
    "editsection footer footnote footnotes headerlink menu nav navbar navbox navfooter navheader "
    "navigation noteref pagebreak references reflist sidebar toc".split()
)
# MathML that means something else once its text is run together.
_LAID_OUT = frozenset("mfrac mroot msqrt msubsup msup mtable munderover".split())
_HIDDEN = re.compile(r"display\s*:\s*none")
_NOTE_ID = re.compile(r"(?:foot|end)note-\d+")
_CLASS_OF_A_TOPIC = re.compile(r"\b(?:tag|category)-\S+")
_LONGEST_BOLD_HEADING = 80


def _is_skipped(element: html.HtmlElement, whole: int) -> bool:
    """`whole` is the length of the page's text."""
    tag, attribute = element.tag, element.get
    if tag in _NEVER_PROSE or _HIDDEN.search(attribute("style", "")):
        return True
    if attribute("hidden") is not None or _NOTE_ID.fullmatch(attribute("id", "")):
        return True
    if tag == "sup":
        return element.find(".//a") is not None or element.text_content().startswith("[")
    if tag == "aside" or (tag == "header" and not element.xpath(".//h1 | .//h2 | .//h3")):
        return next(element.iterancestors("article", "main", "section"), None) is None
    names = " ".join(attribute(name, "") for name in ("class", "role", "epub:type")).lower()
    if tag == "div" and attribute("title") in ("header", "footer"):  # From LibreOffice.
        return True
    named = set(re.split(r"[\s_-]+", _CLASS_OF_A_TOPIC.sub("", names)))
    if "section" not in (tag, *named):  # A section's id is made from its heading.
        named.add(attribute("id", "").lower())
    if "textbox" in named:  # A textbook's sidebar is part of the lesson.
        return False
    # A wrapper of the whole text may well be called "has-sidebar".
    is_around = tag not in _HEADINGS and not named.isdisjoint(_AROUND_THE_TEXT)
    return is_around and len(element.text_content()) < whole / 2


class _Gatherer:
    """Collects the text of one block at a time."""

    def __init__(self) -> None:
        self.open = {"a": 0, "b": 0, "code": 0, "heading": 0, "cell": 0, "sup": 0, "dt": 0}
        self.parts: list[str] = []
        self.inside = dict.fromkeys([*self.open, "all"], 0)

    def nest(self, element: html.HtmlElement, depth: int) -> None:
        tag = "heading" if element.tag in _HEADINGS else element.tag
        tag = {"strong": "b", "td": "cell", "th": "cell", "li": "cell"}.get(tag, tag)
        if tag in self.open and (tag != "a" or element.get("href") is not None):
            self.open[tag] += depth

    def add(self, text: str | None) -> None:
        if text:
            text = text.translate(SUPERSCRIPTS) if self.open["sup"] else text
            self.parts.append(text.replace("\n", " ").replace("\r", " "))
            for name in ["all", *filter(self.open.get, self.open)]:
                self.inside[name] += len(text.strip())

    def flush(self) -> Iterator[Block]:
        text, inside = "".join(self.parts), self.inside
        self.parts, self.inside = [], dict.fromkeys(inside, 0)
        if not (line := tidy(text)):
            return
        mostly = {name for name, size in inside.items() if size > 0.85 * inside["all"]}
        is_label = len(line) < _LONGEST_BOLD_HEADING and not ends_sentence(line)
        is_label = is_label and (len(line.split()) < 7 or is_title_case(line))
        if "heading" in mostly or (is_label and mostly == {"b", "all"}):
            yield Block(line, True)
        elif is_label and "dt" in mostly and "a" not in mostly:
            yield Block(line.rstrip(":") + ":")  # It then leads into its definition.
        elif "code" not in mostly and "a" not in mostly:  # A link on its own is part of a menu.
            texts = filter(None, map(tidy, unwrapped(text)))
            yield from (Block(text, is_item="cell" in mostly) for text in texts)


def read_html(text: str) -> list[Block]:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if root is None:
        return []
    etree.strip_elements(root, "script", "style", with_tail=False)
    mains = [one for one in root.xpath("//main | //*[@role='main']") if one.text_content().strip()]
    root = mains[0] if mains and all(mains[0] in one.iterancestors() for one in mains[1:]) else root
    whole, gatherer, skipped = len(root.text_content()), _Gatherer(), None
    if len(typed := "\n\n".join(pre.text_content() for pre in root.iter("pre"))) > 0.9 * whole:
        return [block._replace(text=tidy(block.text)) for block in read_plain(typed)]
    blocks: list[Block] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS:
            blocks += gatherer.flush()
        if event == "end":
            gatherer.nest(element, 0 if element is skipped else -1)
            gatherer.add(None if element is root else element.tail)
        elif element is not root and _is_skipped(element, whole):
            skipped = element
            gatherer.add(FORMULA * (element.find("math") is not None))
            walk.skip_subtree()
        else:
            gatherer.nest(element, 1)
            gatherer.parts += ["\n"] * (element.tag == "br")
            gatherer.add(FORMULA if element.tag in _LAID_OUT else element.text)
    return [*blocks, *gatherer.flush()]


def read(file: DocumentFile) -> list[Block]:
    return read_html(file.text())

"""Tells from an HTML element's tag and attributes what part it plays in the page."""

import re
from enum import Enum, auto
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ....records import Omission
from ....text.sentences import ends_sentence
from .elements import OMISSION_ATTRIBUTE, by_name


class Role(Enum):
    """What an element is, where that is neither plain text nor an `Omission`."""

    MARK = auto()
    """A note's mark, a permalink or a script, which is dropped unreported."""
    FORMULA = auto()
    TERM = auto()
    LABEL = auto()
    """The title of a note or a tab, which leads into its text."""


_Roles = dict[str, Role | Omission]
TAGS: _Roles = by_name(
    {
        Role.MARK: "head rp rt script style template title",
        Role.FORMULA: "math mjx-container",
        Role.TERM: "b dfn strong",
        Role.LABEL: "dt summary",
        Omission.CODE: "listing pre xmp",
        Omission.DELETED: "del s strike",
        Omission.FIGURE: "svg",
        Omission.FURNITURE: "audio canvas dialog footer iframe nav noembed noframes button "
        "noscript object select textarea video",
    }
)
# The values of `role`, `epub:type` and `data-type`, without ARIA's prefix "doc-".
_SEMANTICS: _Roles = by_name(
    {
        Role.MARK: "backlink noteref pagebreak",
        Role.TERM: "glossref glossterm keyword term",
        Omission.CONTENTS: "index landmarks loi lot page-list toc",
        Omission.FOOTNOTE: "endnote endnotes footnote footnotes rearnote rearnotes",
        Omission.REFERENCE: "biblioentry bibliography",
        Omission.FRONT_MATTER: "acknowledgments colophon copyright-page dedication halftitlepage "
        "imprint titlepage",
        Omission.FURNITURE: "alertdialog banner complementary contentinfo dialog menu menubar "
        "navigation pagefooter pageheader search tablist toolbar",
    }
)
# Whole class names, as Sphinx, MkDocs, Docusaurus, MediaWiki, DocBook, Pandoc and Word write them.
_CLASSES: _Roles = by_name(
    {
        Role.MARK: "eqno footnote-ref footnote-reference hash-link headerlink anchor-link "
        "link-target mathjax_preview mw-editsection msofootnotereference pagenum viewcode-link",
        Role.FORMULA: "katex mathjax mathjax_chtml mathjax_display mathjax_svg mwe-math-element",
        Role.TERM: "firstterm glossterm std-term",
        Role.LABEL: "admonition-title callout-title sd-tab-label",
        Omission.CODE: "highlighttable output_area jp-outputarea jp-inputprompt sig-object",
        Omission.DELETED: "msodel",
        Omission.HIDDEN: "screen-reader-text sr-only visually-hidden",
        Omission.CONTENTS: "indextable toctree-wrapper",
        Omission.FOOTNOTE: "msoendnotetext msofootnotetext sidenote marginnote",
        Omission.REFERENCE: "csl-bib-body ltx_bibliography msobibliography reflist",
        Omission.FRONT_MATTER: "authorgroup legalnotice ltx_authors pg-boilerplate",
        Omission.FURNITURE: "ambox catlinks hatnote md-source-file noprint sphinxsidebar "
        "tabbed-labels",
    }
)
NAMES: _Roles = by_name(
    {
        Omission.CONTENTS: "toc",
        Omission.FOOTNOTE: "endnote endnotes footnote footnotes",
        Omission.REFERENCE: "bibliography references",
        Omission.FURNITURE: "advert advertisement breadcrumb breadcrumbs byline comments "
        "commentlist outbrain sponsored taboola disqus footer navbar navbox navfooter navheader "
        "pagination printfooter",
    }
)
"""Words in a class or an id that say what a part of a page is."""
AMBIGUOUS_NAMES = frozenset(
    "ad ads banner comment consent cookie cookies menu meta nav navigation newsletter promo "
    "related share sidebar social subscribe tags".split()
)
"""Words that name page furniture, but may as well name a topic or a box of prose."""
NOTICE_NAMES = frozenset(
    "banner bar consent dialog form law message modal notice policy popup signup widget".split()
)
"""Words that settle it, as in "cookie-notice"."""
_BOX = re.compile(r"admonition|callout|note|tip|textbox|topic")
_WORD_OF_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_CLASS_OF_A_TOPIC = re.compile(r"\b(?:tag|category|has|with|no)-\S+")
_NOTE_ID = re.compile(r"(?:foot|end)note-\d+|sd(?:foot|end)note\d+")
_STYLES: dict[Role | Omission, re.Pattern[str]] = {
    Omission.HIDDEN: re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|mso-hide:\s*all"),
    Omission.DELETED: re.compile(r"(?i)text-decoration(?:-line)?\s*:[\w\s#]{0,40}line-through"),
    Role.TERM: re.compile(r"(?i)(?<!-)font-weight\s*:\s*(?:bold|[6-9]00)"),
}
_ONE_CLASS = re.compile(r"\w*\.[\w-]+")
_SECTIONING = ("article", "main", "section")
_MOST_LINKED_PROSE = 0.3
# Judging an element by its content reads all of it, so doing that at every depth is quadratic.
_DEEPEST_JUDGED = 40


def _styled(style: str) -> Role | Omission | None:
    return next((role for role, pattern in _STYLES.items() if pattern.search(style)), None)


def _styled_classes(tree: LexborHTMLParser) -> _Roles:
    """Return the selectors that strike text out or make it bold. Hidden classes are often tabs."""
    rules = (rule.partition("{") for one in tree.tags("style") for rule in one.text().split("}"))
    return {
        name[0].lower(): role
        for selectors, _, style in rules
        if (role := _styled(style)) and role is not Omission.HIDDEN
        for selector in selectors.split(",")
        if (name := _ONE_CLASS.fullmatch(selector.strip()))
    }


@lru_cache(maxsize=4096)
def _named(names: str) -> tuple[Role | Omission | None, bool]:
    """Return what a class or id suggests, and whether the content has to bear that out."""
    words = {word.lower() for word in _WORD_OF_A_NAME.findall(_CLASS_OF_A_TOPIC.sub("", names))}
    if known := sorted(words & NAMES.keys()):
        return NAMES[known[0]], False
    if ambiguous := words & AMBIGUOUS_NAMES:
        is_settled = any(words & NOTICE_NAMES - {word} for word in ambiguous)
        return Omission.FURNITURE, not is_settled
    return None, False


def _is_prose(node: LexborNode) -> bool:
    linked = sum(len(link.text(strip=True)) for link in node.css("a[href]"))
    paragraphs = node.css("p, li, dd") or [node]
    return linked < _MOST_LINKED_PROSE * len(node.text(strip=True)) and any(
        ends_sentence(one.text().rstrip()) for one in paragraphs[:20]
    )


def _is_in_a_section(node: LexborNode | None) -> bool:
    while node and node.tag not in _SECTIONING:
        node = node.parent
    return node is not None


def _leading_article(tree: LexborHTMLParser) -> list[LexborNode]:
    """Return the article that has the page's title and most of its prose, if there is one."""
    titled = [one for one in tree.tags("article")[:_DEEPEST_JUDGED] if one.css_first("h1")]
    if len(titled) != 1:
        return []
    inside, total = (
        sum(len(one.text(deep=False)) for one in paragraphs)
        for paragraphs in (titled[0].css("p"), tree.css("p"))
    )
    return titled if inside > total / 2 else []


class Page:
    """Knows what it takes the whole page to tell about an element."""

    def __init__(self, tree: LexborHTMLParser, is_web_page: bool) -> None:
        self._rules = _styled_classes(tree)
        self._known: dict[tuple[object, ...], Role | Omission | None] = {}
        self._around_main: set[int] = set()
        self._mains: set[int] = set()
        self.length = 0
        mains = tree.css("main:not([hidden]), [role=main]")[:_DEEPEST_JUDGED]
        for main in (is_web_page and _leading_article(tree)) or mains:
            self._add_main(main)
        if not self._mains and tree.body:
            unseen = sum(len(one.text(strip=True)) for one in tree.body.css("script, style"))
            self.length = len(tree.body.text(strip=True)) - unseen

    def _add_main(self, main: LexborNode) -> None:
        ancestors, node = set(), main
        while node := node.parent:  # type: ignore[assignment]
            ancestors.add(node.mem_id)
        if ancestors.isdisjoint(self._mains) and (length := len(main.text(strip=True))):
            self._mains.add(main.mem_id)
            self._around_main |= ancestors
            self.length += length

    def wraps_main(self, node: LexborNode) -> bool:
        return node.mem_id in self._around_main

    def is_main(self, node: LexborNode) -> bool:
        return node.mem_id in self._mains

    def role(self, node: LexborNode, tag: str, depth: int) -> Role | Omission | None:
        """Return the part that an element plays, or None if it is ordinary text."""
        attributes = node.attributes
        if not attributes and tag not in ("header", "aside"):
            return TAGS.get(tag)
        if (key := (tag, *attributes.items())) not in self._known:
            self._known[key] = self._declared(tag, attributes)
        if role := self._known[key]:
            if role is Role.FORMULA and tag != "script" and node.next and node.next.tag == "script":
                return Role.MARK  # MathJax keeps the source after what it has typeset.
            return TAGS.get(tag, role) if role in (Role.TERM, Role.LABEL) else role
        role = TAGS.get(tag)
        if role not in (None, Role.TERM, Role.LABEL) or depth > _DEEPEST_JUDGED:
            return role
        if tag == "header" and not node.css_first("h1, h2, h3") and not _is_in_a_section(node):
            return Omission.FURNITURE
        if tag == "aside" and not _is_in_a_section(node):
            is_box = "epub:type" in attributes or _BOX.search(attributes.get("class") or "")
            if not is_box:
                return Omission.FURNITURE
        return (attributes and self._suggested(node, tag, attributes)) or role

    def _declared(self, tag: str, attributes: dict[str, str | None]) -> Role | Omission | None:
        get = attributes.get
        if tag == "script":
            return Role.FORMULA if (get("type") or "").startswith("math/tex") else Role.MARK
        if reason := get(OMISSION_ATTRIBUTE):
            return Omission.__members__.get(reason)
        classes = (get("class") or "").lower().split()
        if tag == "img" and not {"math", "latex", "tex"}.isdisjoint(classes):
            return Role.FORMULA
        styled = _styled(style) if (style := get("style")) else None
        if "hidden" in attributes and get("hidden") != "until-found":
            styled = Omission.HIDDEN
        if styled is Omission.HIDDEN and get("role") == "tabpanel":  # It is one click away.
            styled = None
        if isinstance(styled, Omission):
            return styled
        if semantics := get("epub:type") or get("role") or get("data-type"):
            for name in semantics.split():
                if role := _SEMANTICS.get(name.removeprefix("doc-")):
                    return role
        for name in classes:
            if role := _CLASSES.get(name):
                return role
            if self._rules and not style:
                styled = styled or self._rules.get(f".{name}") or self._rules.get(f"{tag}.{name}")
        if _NOTE_ID.fullmatch(get("id") or ""):
            return Omission.FOOTNOTE
        if tag == "div" and get("title") in ("header", "footer"):  # LibreOffice writes these.
            return Omission.FURNITURE
        return styled

    def _suggested(
        self, node: LexborNode, tag: str, attributes: dict[str, str | None]
    ) -> Role | Omission | None:
        """Go by the words in an element's names, which are only a hint."""
        names, name = attributes.get("class") or "", attributes.get("id") or ""
        # The id of a section, a heading or an anchor is made from the text's own words.
        if tag in ("div", "ul", "ol", "table", "form") and "section" not in names:
            names += f" {name}" * (len(_WORD_OF_A_NAME.findall(name)) < 3)
        role, is_doubtful = _named(names)
        if not role or (tag[0] == "h" and tag[1:].isdigit()) or tag in ("code", "td", "th", "tr"):
            return None
        if tag in ("a", "span") and (is_doubtful or role is Omission.REFERENCE):
            return None
        if tag == "a" and role is Omission.FOOTNOTE:
            return Role.MARK
        # A wrapper of the whole text may well be called "sidebar-layout".
        if len(node.text(strip=True)) >= self.length / 2 or (is_doubtful and _is_prose(node)):
            return None
        return role

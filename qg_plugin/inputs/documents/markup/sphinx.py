"""What Sphinx's roles and directives mean, in reStructuredText and in MyST Markdown."""

import re
from html import escape

from ....records import Omission
from ..blocks import FORMULA
from .elements import by_name
from .maths import math_element

LEFT_OUT = by_name(
    {
        Omission.CODE: "code code-block code-cell sourcecode literalinclude parsed-literal doctest "
        "testcode testoutput testsetup testcleanup ipython jupyter-execute plot productionlist raw "
        "highlight prompt console program-output command-output eval-rst",
        Omission.CONTENTS: "toctree contents index autosummary tableofcontents",
        Omission.FIGURE: "graphviz digraph graph mermaid uml tikz image inheritance-diagram",
        Omission.FORMULA: "math",
        Omission.FRONT_MATTER: "meta sectionauthor moduleauthor codeauthor",
        Omission.HIDDEN: "todo",
        Omission.REFERENCE: "bibliography footbibliography",
    }
)
"""The directives that hold no prose."""
NOTES = frozenset(
    "attention caution danger epigraph error hint important note seealso tip warning".split()
)
"""The directives whose text may begin on their own line."""
TITLED = frozenset(
    "admonition card dropdown exercise grid-item-card group-tab margin rubric sidebar solution tab "
    "tab-item table list-table topic definition theorem lemma example".split()
)
"""The directives whose argument is a title."""
CONTAINERS = frozenset(
    "container deprecated div figure glossary grid grid-item hlist only proof tab-set tabs toggle "
    "versionadded versionchanged versionremoved".split()
)
"""Other directives that hold prose. Their argument is not text."""
_TITLE_AND_TARGET = re.compile(r"(?s)(.*\S)\s*<[^<>]*>")
_TAGS = {"term": "dfn", "dfn": "dfn", "strong": "b", "sup": "sup", "superscript": "sup"}


def includes_a_file(directive: str) -> bool:
    return directive in ("include", "mdinclude") or directive.startswith("auto")


def role_html(role: str, text: str) -> str:
    """Write a role, such as :ref:`title <target>`, as the HTML of what Sphinx would show."""
    name = role.rpartition(":")[2]
    if name == "math":
        return math_element(text)
    if name in ("numref", "eq") or role in ("cite:t", "cite:ts"):
        return FORMULA
    if role.startswith(("cite", "footcite", "octicon")):
        return ""
    if titled := _TITLE_AND_TARGET.fullmatch(text):
        text = titled[1]
    elif name in ("ref", "doc"):  # The title is elsewhere, but its label is usually made from it.
        text = re.sub("[-_]", " ", text.rpartition("/")[2]).removesuffix(" ref")
    elif name in ("pep", "rfc"):
        text = f"{name.upper()} {text.partition('#')[0]}"
    elif text.startswith("~") and name not in ("file", "samp", "code", "literal"):
        text = text[1:].rpartition(".")[2]
    text = escape(text.removeprefix("!").replace("-->", "→"))
    if name in ("ref", "doc"):
        return f'<a href="">{text}</a>'
    return f"<{_TAGS[name]}>{text}</{_TAGS[name]}>" if name in _TAGS else text

"""What the names of Office's styles and the instructions of its fields mean."""

import re
from collections.abc import Mapping
from typing import Any

from ....records import Omission
from ..runs import Properties

# Files hold the English names of built-in styles, whatever language their writer uses.
_STYLE_NAMES: dict[str, Properties] = {
    r"(?:toc|contents|index)(?: ?\d+| heading)|table of (?:figures|authorities)": {
        "left_out": Omission.CONTENTS
    },
    r"(?:endnote ?)?bibliography(?: \d)?": {"left_out": Omission.REFERENCE},
    r"(?:source )?code(?: ?block)?|html preformatted|preformatted text": {
        "left_out": Omission.CODE
    },
    r"title|heading ?\d+": {"is_heading": True},
    r"(?:image |table )?caption": {"is_caption": True},
    r"list.*": {"is_item": True},
}
_FIELDS: dict[str, Properties] = {
    r"(?:TOC|TOA|INDEX)\b": {"left_out": Omission.CONTENTS},
    r"BIBLIOGRAPHY|ADDIN .{0,30}(?:_BIBL|REFLIST)": {"left_out": Omission.REFERENCE},
    r"ADDIN|CITATION|NOTEREF|REF\b": {"is_citation": True},
    r"HYPERLINK": {"is_link": True},
}
FORMULA_FIELD = re.compile(r"(?i)\s*EQ\b")
"""Matches the instruction of a field that Word draws as a formula."""


def named_style(name: str) -> Properties:
    """Return what a paragraph style's name says of its paragraphs."""
    return next((v for key, v in _STYLE_NAMES.items() if re.fullmatch(key, name.lower())), {})


def field_style(instruction: str) -> Properties:
    """Return what a Word field's instruction says of the text that the field shows."""
    return next((v for key, v in _FIELDS.items() if re.match(key, instruction.strip().upper())), {})


def inherited(name: Any, styles: Mapping[Any, tuple[Any, Properties]]) -> Properties:
    """Merge a style with its ancestors. `styles` gives each one's parent and own properties."""
    merged: Properties = {}
    for _ in range(20):  # Styles may be based on each other in a circle.
        if name not in styles:
            break
        name, own = styles[name]
        merged = own | merged
    return merged

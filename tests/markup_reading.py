"""Ways to look at what a reader of markup gives."""

from reading import read


def kept(name, text):
    """Return the text of the blocks that are neither headings nor set aside."""
    return [block.text for block in read(name, text).body if not block.is_heading]


def left_out(name, text):
    return [(block.left_out, block.text) for block in read(name, text).blocks if block.left_out]


def headings(name, text):
    return [block.text for block in read(name, text).body if block.is_heading]


def terms(name, text):
    return [term for block in read(name, text).body for term in block.terms]

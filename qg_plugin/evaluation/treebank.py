"""Splits text into lower-cased Penn Treebank tokens, as in Du et al.'s references."""

import re

_LETTER = r"[\w\u0300-\u036f]"
_CLITIC = r"(?:n't|'(?:s|d|m|ll|re|ve))(?!\w)"
_PART = rf"(?:(?!{_CLITIC}){_LETTER})+"
_TOKEN = re.compile(
    rf"""
      -[lr][rsc]b- | `` | '' | -{{2,}} | \.\.\.+ | [?!]+
    | {_CLITIC} | '\d\ds?(?!\w)
    | can(?=not\b) | [a-z]{{1,2}}\$ | \#[a-z]+
    | (?:(?<!\S)[-+.:,](?=\d))?
      {_PART} (?: (?: [-/&.] | \.-| (?<=\d)[,:](?=\d) | (?!{_CLITIC})' ) {_PART} )*
      (?: (?<!\d)\.(?!\.) (?= \s*[^\s"')\]] ) | (?<=\.[a-z])\.(?!\.) )?
    | \S
    """,
    re.VERBOSE,
)
_CHARACTERS = str.maketrans({"’": "'", "‘": "`", "“": " `` ", "”": " '' ", "…": "..."})
_OPENING_DOUBLE = re.compile(r'(?<![^\s(\[{])"(?=\S)')
_OPENING_SINGLE = re.compile(r"(?<![^\s(\[{])'(?=\w)(?!(?:s|d|m|ll|re|ve|em|til|n|\d\ds?)\b)")
# No tokenised line holds an unescaped mark, or punctuation or a clitic joined to its word.
_UNTOKENIZED = re.compile(rf"""[()\[\]{{}}"“”‘’–—£€]|\w(?:[,;:?!]+(?!\S)|\.\s*$|{_CLITIC})""")
_SPELLED = {
    **dict(zip("()[]{}", "-lrb- -rrb- -lsb- -rsb- -lcb- -rcb-".split(), strict=True)),
    '"': "''",
    "–": "--",
    "—": "--",
    "£": "#",
    "€": "$",
}


def treebank_tokens(text: str) -> str:
    """Return the tokens joined by spaces. Text that is already tokenised is unchanged."""
    if text == text.lower() and not _UNTOKENIZED.search(text):
        return " ".join(text.split())
    text = _OPENING_DOUBLE.sub(" `` ", text.lower().translate(_CHARACTERS))
    text = _OPENING_SINGLE.sub(" ` ", text)
    return " ".join(_SPELLED.get(token, token) for token in _TOKEN.findall(text))

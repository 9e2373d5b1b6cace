"""Narrows a document to what `--about` names: a topic, an objective or a list of terms."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import log

from ..records import Statement
from ..text.keys import content_words, stem

# A sentence is kept if it matches at least this share as well as the best one does.
_CLOSE_TO_BEST = 0.5
# A word counts for this much in a sentence's paragraph or heading, and for 1 in the sentence.
_AROUND = 0.6


def topics(about: str | None) -> list[str]:
    return list(filter(None, map(str.strip, re.split(r"[,;\n]", about or ""))))


@lru_cache(maxsize=64)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, content_words(text)))


def on_topic(statements: Sequence[Statement], about: str) -> list[int]:
    """Return the indices of the statements that match any of the topics. Rare words count most."""
    wanted = _stems(about)
    own = [wanted & _stems(one.passage.sentence) for one in statements]
    around = [wanted & (_stems(one.block.text) | _stems(one.heading)) for one in statements]
    uses, chosen = Counter(word for words in own for word in words), set[int]()
    for topic in map(_stems, topics(about)):
        rarity = {word: log(1 + len(statements) / (1 + uses[word])) for word in topic}
        matches = [
            sum(rarity[word] * (1 if word in words else _AROUND) for word in topic & near)
            for words, near in zip(own, around, strict=True)
        ]
        least = _CLOSE_TO_BEST * max(matches, default=0)
        chosen.update(index for index, match in enumerate(matches) if match and match >= least)
    return sorted(chosen)

"""What the package knows about each language. English is the only one so far."""

from .english import English
from .language import Language

ENGLISH: Language = English()

"""The fairseq plugin. Importing this package registers its parts."""

from . import architectures, criterion, optimization, task  # noqa: F401

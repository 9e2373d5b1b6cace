"""How far a run has come: a bar on a terminal, and a line now and then in a log."""

import logging
from time import monotonic

from tqdm import tqdm

logger = logging.getLogger(__name__)

_FIRST_LINE_SECONDS, _LINE_SECONDS = 10, 60


class Progress:
    """Goes by the bytes that are read, as counting the records would take a pass of its own."""

    def __init__(self, size: int) -> None:
        self._size, self._read, self._questions, self._sentences = size, 0, 0, 0
        self._bar = tqdm(bar_format="{desc}", delay=3, leave=False, disable=None, miniters=0)
        self._next_line = monotonic() + _FIRST_LINE_SECONDS
        self._since, self._left = (0.0, size), ""

    def start_clock(self) -> None:
        """Estimate the time left from now on, as saved chunks take no time."""
        self._since = monotonic(), self._read

    def finish_chunk(self, bytes_read: int, questions: int) -> None:
        self._read, self._questions = bytes_read, self._questions + questions
        began, before = self._since
        if self._size >= bytes_read > before:
            seconds = (monotonic() - began) * (self._size - bytes_read) / (bytes_read - before)
            self._left = f", {tqdm.format_interval(seconds)} left"
        self._show()

    def finish_sentences(self, count: int) -> None:
        """Count sentences, which is all the progress that shows within one long document."""
        self._sentences += count
        if not self._questions:
            self._show()

    def _show(self) -> None:
        text = f"{self._sentences:,} sentence{'s' * (self._sentences != 1)}"
        if self._questions:
            share = f"{100 * self._read // self._size}%, " if self._size else ""
            text = f"{share}{self._questions:,} questions{self._left}"
        self._bar.set_description_str(text, refresh=False)
        self._bar.update()
        if self._bar.disable and monotonic() > self._next_line:
            logger.info("%s", text)
            self._next_line = monotonic() + _LINE_SECONDS

    def clear(self) -> None:
        self._bar.clear()

    def close(self) -> None:
        self._bar.close()

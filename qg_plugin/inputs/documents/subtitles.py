"""Subtitles in WebVTT or SubRip, whose cues are joined into paragraphs again."""

import re
from collections.abc import Iterator

import webvtt

from ...records import Block
from ...text.sentences import ends_sentence
from .blocks import tidy
from .file import DocumentFile

# These are sounds such as [Music], SubRip's position tags, and the marks of a new speaker.
_NOT_SPEECH = re.compile(r"\[[^\[\]]{1,40}\]|\([A-Z ]{3,40}\)|\{\\[^{}]{1,40}\}|♪|>>|^\s*- ")
_SPEAKER = re.compile(r"^\s*[A-Z][A-Z .]{2,30}: ")
_PAUSE_MILLISECONDS, _PARAGRAPH_CHARACTERS = 2000, 600


def _paragraphs(cues: webvtt.WebVTT) -> Iterator[list[str]]:
    """A finished sentence ends its paragraph at a pause, a new voice, or a fair length."""
    lines: list[str] = []
    size, last = 0, None
    for cue in cues.captions:
        if last and lines and ends_sentence(lines[-1]):
            is_pause = cue.start_in_milliseconds - last.end_in_milliseconds >= _PAUSE_MILLISECONDS
            if is_pause or cue.voice != last.voice or size > _PARAGRAPH_CHARACTERS:
                yield lines
                lines, size = [], 0
        # Rolling captions repeat the last cue's lines.
        shown: list[str] = last.text.splitlines() if last else []
        for line in cue.text.splitlines():
            if line not in shown and (text := tidy(_SPEAKER.sub("", _NOT_SPEECH.sub(" ", line)))):
                lines.append(text)
                size += len(text)
        last = cue
    yield lines


def read(file: DocumentFile) -> list[Block]:
    text = file.text().lstrip()
    cues = webvtt.from_string(text, format="vtt" if text.startswith("WEBVTT") else "srt")
    if cues.parse_issues:
        file.notes.append(f"{len(cues.parse_issues)} damaged cues could not be read")
    return [Block(" ".join(lines)) for lines in _paragraphs(cues) if lines]

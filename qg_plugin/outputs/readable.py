"""Formats for people to read: plain text, and a page to print."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from ..kinds import KINDS
from ..records import Question
from ..text.spans import one_line
from .items import asked, evidence, key, lettered

# These match the start of each format's files.
TEXT = r"1\. .+\n(?:   [A-Z]\. .*\n)*   Answer: .*\n   \(.+\)\n"
QUESTIONS = r"\n*(?:.+\?\n+)+(?:.*\?)?\Z|(?=[\s\S]{3000})\n*(?:.+\?\n+){10,}.*\Z"
HTML = r'(?s)<!doctype html>\n.*<section id="quiz">\n<h1>.*<p class="name">Name: _'


def write_questions_only(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    for question in questions:
        output.write(one_line(question.question) + "\n")


def write_text(questions: Iterable[Question], output: TextIO, _title: str) -> None:
    """Number the questions. One with no answer is one bare line."""
    for number, one in enumerate(questions, 1):
        if one.answer is None:
            output.write(one_line(one.question) + "\n")
            continue
        lines = [f"{letter}. {text}" for letter, text in lettered(one)] + [f"Answer: {key(one)}"]
        about = [one_line(one.source), "" if one.score is None else f"score {one.score:.2f}"]
        lines += [f"({'; '.join(filter(None, about))})"] * any(about)
        label = f"{number}. "
        output.write("\n" * (number > 1) + label + one_line(one.question) + "\n")
        output.writelines(f"{' ' * len(label)}{line}\n" for line in lines)


def write_html(questions: Iterable[Question], output: TextIO, title: str) -> None:
    from jinja2 import Environment, FileSystemLoader

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    page = templates.get_template("quiz.html").render(
        title=title,
        questions=[one for _, one in asked(questions)],
        kinds=KINDS,
        lettered=lettered,
        key=key,
        evidence=evidence,
    )
    output.write(page + "\n")

"""Reading LaTeX."""

import pytest
from markup_reading import headings, kept, left_out, terms
from reading import read, sentences

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA
from qg_plugin.records import Omission

OWLS = "Barn owls hunt mice at night."
PREAMBLE = r"""\documentclass{article}
\newcommand{\bird}{owl}\newcommand{\pair}[2]{#1 and #2}\def\loop{\loop\loop}
\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}"""


def paper(body):
    return f"{PREAMBLE}\n\\begin{{document}}\n{body}\n\\end{{document}}\nIt is past the end."


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"\emph{Tyto}~\cite[p.~3]{a}", "Tyto"),
        ("owls % It is a comment.\n and 5\\%", "owls and 5%"),
        (r"``G\"odel'' \& Erd\H{o}s---both", "“Gödel” & Erdős—both"),
        (r"\pair{\bird s}{bats}", "owls and bats"),
        (r"\verb|a%b$| or \href{https://example.org/%20}{this}", "a%b$ or this"),
        (r"owls\footnote{It is a note.} (see Figure~\ref{a})", "owls"),
        (r"$\mu = 10^{3}$", "μ = 10³"),
        (r"$\frac{1}{2}$", FORMULA),
        (r"Figure~\ref{a}", "the figure"),
        (
            r"owls. Fig.~\ref{a} and the equation \eqref{b} are",
            "owls. The figure and the equation are",
        ),
        (r"Figure~\ref{a}b", f"Figure {FORMULA}b"),
        (r"Section~\ref{a}", "another section"),
        (r"step~\ref{a}", f"step {FORMULA}"),
        (r"owls as in~\cite{a}", f"owls as in {FORMULA}"),
        (r"na\"{\i}ve \c ca Stra\ss e", "naïve ça Straße"),
        (r"$5\%$ of \$9", "5% of $9"),
        (r"\unknown{owls}", "owls"),
        (r"\unknown", FORMULA),
    ],
)
def test_macros_are_read_as_they_would_be_printed(typed, shown):
    assert kept("a.tex", paper(f"We speak of {typed} here.")) == [f"We speak of {shown} here."]


@pytest.mark.parametrize(
    "body",
    [
        r"\begin{lstlisting}It is only { code here.\end{lstlisting}",
        r"\iffalse It was cut from the paper. \fi",
        r"The energy is given by \be E = m \ee where m is the mass.",
        r"\begin{thebibliography}{9}\bibitem{a} Owls were counted in Kent.\end{thebibliography}",
        r"\blankpage",
        "The owl costs $5 at the fair.",
        r"The macro \loop never ends at all.",
    ],
)
def test_only_whole_prose_is_asked_about(body):
    assert sentences(read("a.tex", paper(f"{body}\n\n{OWLS}"))) == [OWLS]


def test_slides_terms_and_tables():
    text = paper(
        r"""\begin{frame}[t]{Owls}\begin{description}\item<2->[Talon] a claw\end{description}
An \textbf{owl} is a {\bf bird}.\footnote{It flies.}\end{frame}\section*{Eggs}
\begin{tabular}{|l|l|l|}\hline Owl & Eggs & Days \\ \hline Barn & 4 & 30 \\ \end{tabular}"""
    )
    assert headings("a.tex", text) == ["Owls", "Eggs"]
    assert terms("a.tex", text) == ["Talon", "owl", "bird"]
    assert kept("a.tex", text) == [
        "Talon: a claw",
        "An owl is a bird.",
        "Owl: Barn; Eggs: 4; Days: 30",
    ]
    assert (Omission.FOOTNOTE, "It flies.") in left_out("a.tex", text)


def test_a_comment_ends_at_a_carriage_return():
    assert kept("a.tex", f"% It is a comment.\r{OWLS}") == [OWLS]


def test_an_input_is_reported_and_not_opened(tmp_path):
    (other := tmp_path / "other.tex").write_text("Most bats find moths by their echoes.")
    document = read("a.tex", paper(rf"\input{{{other}}} {OWLS}"))
    assert sentences(document) == [OWLS]
    assert "includes other files" in document.notes[0]


def test_endless_nesting_is_refused():
    with pytest.raises(QGError, match="nest too deeply"):
        read("a.tex", "{some words " * 5000)

"""What LaTeX's common macros and environments take as arguments, and what they show.

A signature is pylatexenc's: `*` for an optional star, `[` for an option and `{` for an argument.
"""

from typing import Any

from pylatexenc.latexwalker import get_default_latex_context_db
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from ....records import Omission
from ..blocks import FORMULA
from .elements import by_name

CITATION = "\ufff9"
"""Stands for a citation, until it is known whether its sentence is whole without it."""
CROSS_REFERENCE = "\ufffa"
"""Stands for the number of a figure or section, which only running LaTeX would give."""
INCLUDES = ("includepdf", "input", "include", "subfile")
WORDS = {"LaTeX": "LaTeX", "TeX": "TeX", "ldots": "…", "dots": "…", "S": "§", "copyright": "©"}
"""The macros that print a word, after which the author meant the space that was typed."""
_MACROS = [
    ("*[{", "<h2>{}</h2>", "part chapter section subsection subsubsection paragraph subparagraph"),
    ("[{", "<h2>{}</h2>", "title frametitle"),
    ("[{", "<p>{}<p>", "caption framesubtitle subtitle frame note"),
    ("{", "<b>{}</b>", "textbf alert"),
    ("{", "<code>{}</code>", "texttt"),
    ("{", "<sup>{}</sup>", "textsuperscript"),
    ("{", "{}", "emph textit textsl textsc textrm textsf textnormal text mbox underline hbox fbox"),
    ("{", "“{}”", "enquote"),
    ("[{{", "{}", "textcolor colorbox parbox scalebox rotatebox raisebox"),
    ("*{{{", "{}", "multicolumn multirow resizebox"),
    ("[", "{}", "item"),
    ("*[", "<br>", "\\ newline linebreak"),
    ("", "<p>", "par"),
    ("", "%", "%"),
    ("", " ", "quad qquad hfill , ; : and"),
    ("*[{", "<img>", "includegraphics"),
    ("*[[{", CITATION, "cite citep parencite autocite footcite"),
    ("*[[{", FORMULA, "citet textcite citeauthor citeyear citealt citealp newcite"),
    ("*[[{", FORMULA, "gls Gls glspl ac"),
    ("*{", CROSS_REFERENCE, "ref eqref pageref autoref cref Cref nameref vref"),
    ("[{{", FORMULA, "SI qty"),
    ("", FORMULA, "verb"),
    ("*[{", "", " ".join(INCLUDES)),
    ("*[{", "", "label index vspace hspace color pagestyle thispagestyle pagenumbering nocite"),
    ("*[{", "", "bibliography bibliographystyle usepackage documentclass lstinputlisting lstset"),
    ("*[{", "", "phantom column rowcolor cellcolor verbatiminput graphicspath hypersetup cline"),
    ("[{{", "", "setlength addtolength setcounter addtocounter markboth rule fontsize def"),
    ("{{{", "", "addcontentsline definecolor"),
    ("*{[{[", "", "newtheorem"),
    ("*{[[{{", "", "newenvironment renewenvironment"),
    ("*{[", "", "newcounter"),
    ("*{[[{", "", "newcommand renewcommand providecommand"),
    ("[", "", "toprule midrule bottomrule pagebreak printbibliography tableofcontents pause"),
    (
        "",
        "",
        "bf it em tt sc sl rm sf bfseries itshape ttfamily scshape sffamily rmfamily normalfont "
        "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge selectfont "
        "centering raggedright raggedleft noindent indent newpage clearpage cleardoublepage vfill "
        "smallskip medskip bigskip maketitle titlepage appendix frontmatter mainmatter backmatter "
        "hline protect relax xspace printindex listoffigures listoftables sloppy onslide qed "
        "footnotemark balance @ / -",
    ),
]
MACROS = {name: (takes, html) for takes, html, names in _MACROS for name in names.split()}
"""Each macro's signature, and its HTML with `{}` for the last argument."""
OMITTED = by_name(
    {
        Omission.FOOTNOTE: "footnote footnotetext thanks marginpar",
        Omission.FRONT_MATTER: "author date institute affiliation address email keywords",
        Omission.DELETED: "sout st",
        Omission.HIDDEN: "todo",
    }
)
VERBATIM = "verbatim Verbatim lstlisting minted alltt semiverbatim comment".split()
MATHS = "equation align alignat eqnarray gather multline flalign displaymath math".split()
LISTS = ("itemize", "enumerate", "description")
TABLES = {"tabular": "[{", "longtable": "[{", "tabularx": "{[{", "tabular*": "{[{"}
OMITTED_ENVIRONMENTS = by_name(
    {
        Omission.REFERENCE: "thebibliography",
        Omission.FIGURE: "tikzpicture picture pspicture",
        Omission.CODE: "algorithm algorithmic",
        Omission.FRONT_MATTER: "titlepage IEEEkeywords keyword CCSXML acks",
    }
)
BLOCKS = ("block", "alertblock", "exampleblock")
"""Beamer's boxes, whose argument is a title."""


def is_known(macro: str) -> bool:
    return macro in MACROS or macro in OMITTED


def context(defined: dict[str, str]) -> Any:
    """Return pylatexenc's table of signatures, with ours and those that the document defines."""
    signatures = defined | dict.fromkeys(OMITTED, "*[{")
    signatures |= {name: takes for name, (takes, _) in MACROS.items()}
    environments = TABLES | dict.fromkeys(BLOCKS, "{") | dict.fromkeys(LISTS, "[")
    table = get_default_latex_context_db()
    table.add_context_category(
        "qg",
        macros=[MacroSpec(*one) for one in signatures.items()],
        environments=[EnvironmentSpec(*one) for one in environments.items()],
        prepend=True,
    )
    table.set_unknown_environment_spec(EnvironmentSpec("", "["))
    return table

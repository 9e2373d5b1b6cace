"""Reading Markdown, MDX and notebooks."""

import json

import pytest
from markup_reading import headings, kept, left_out, terms
from reading import read, sentences

from qg_plugin import QGError
from qg_plugin.inputs.documents.blocks import FORMULA
from qg_plugin.records import Omission

OWLS, BATS = "Barn owls hunt mice at night.", "Most bats find moths by their echoes."


@pytest.mark.parametrize(
    "text",
    [
        f"!!! note\n    {OWLS}\n\n{BATS}",
        f'???+ tip "More"\n\n    {OWLS}\n\n    === "Bats"\n\n        {BATS}',
        f"1. Step\n\n    !!! note\n\n        {OWLS}\n\n    {BATS}",
        f"/// note | Owls\n{OWLS}\n///\n{BATS}",
        f":::tip[Owls]\n{OWLS}\n:::\n{BATS}",
        f"(owls)=\n````{{note}} {OWLS}\n:class: a\n```{{code}}\nIt is bad code.\n```\n````\n{BATS}",
        f"```{{admonition}} Owl\n---\nclass: a\n---\n{OWLS}\n```\n% Owls need a check.\n\n{BATS}",
        f"> [!note]- Owls\n> {OWLS} ^a81f2\n\n%% It is my own remark. %%\n{BATS}",
        f"{{% if owls %}}\n{OWLS}\n{{% endif %}}\n\n{{{{< figure src='a' >}}}}\n\n{BATS}",
        f"{{% highlight c %}}\nIt is only some code.\n{{% endhighlight %}}\n{OWLS}\n\n{BATS}",
        f"Barn owl\n:   {OWLS}\n\n    {BATS}\n\n*[OWL]: The word is no acronym here.",
        f"{OWLS}[^a]\n\n[^a]: The note is\nquite long.\n\n    It goes on below.\n\n{BATS}",
        f"<details>\n<summary>Owls</summary>\nBarn *owls* hunt mice at night.\n\n{BATS}",
        f"- Step\n  ```\n  never closed\n\n{OWLS}\n\n> ```\n> never closed\n\n{BATS}",
        "".join(f"{'  ' * depth}- Level\n" for depth in range(30)) + f"\n{OWLS}\n\n{BATS}",
        f"+++\ntitle = 'Owls'\nsummary = 'It is about owls at night.'\n+++\n{OWLS}\n\n{BATS}",
    ],
    ids=range(16),
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_the_prose_in_each_dialect_is_read_and_nothing_else(text, line_end):
    assert sentences(read("a.md", text.replace("\n", line_end))) == [OWLS, BATS]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("[[People/Brown R|Robert Brown]]", "Robert Brown"),
        ("[[Cells/Nucleus#Shape]]", "Nucleus"),
        ("{ref}`the guide <install>`", "the guide"),
        ("{py:func}`~owls.hunt`", "hunt"),
        ("[`hunt`][owls.hunt]{ .button }", "hunt"),
        ("==it== :material-check:", "it"),
        ("{--old--}{++new++}", "new"),
        ("++ctrl+c++", "Ctrl+C"),
        ("H~2~O and 10^6^", "H2O and 10⁶"),
        ("$a_1 * b_1 * c$", "a₁ * b₁ * c"),
        (r"$\sum_i x_i$", FORMULA),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", FORMULA),
        ("{{ site.version }}", FORMULA),
        ("`{{ x }} [[y]] $z$`", "{{ x }} [[y]] $z$"),
        (r"\(sometimes\) $5 or $6", "(sometimes) $5 or $6"),
        ("a[i][j] at 10:30:15", "a[i][j] at 10:30:15"),
        ("List<String> or <s> or <!--", "List<String> or <s> or <!--"),
    ],
)
def test_inline_syntax_is_read_as_it_would_be_shown(typed, shown):
    assert kept("a.md", f"We often speak of {typed} here.") == [f"We often speak of {shown} here."]


def test_a_tag_that_is_spoken_of_does_not_swallow_the_rest():
    text = f"# Web\n\n- <script> loads a program.\n\n{OWLS}\n\n- <title> names it, up to </title>."
    assert kept("a.md", text)[:2] == ["<script> loads a program.", OWLS]


def test_a_line_that_a_link_fills_does_not_end_its_sentence():
    text = "It is in [the book](https://example.org/a/long/address/of/the/book) by\nAda Lovelace."
    assert kept("a.md", text) == ["It is in the book by Ada Lovelace."]


def test_a_no_break_space_is_a_space():
    assert headings("a.md", f"#\xa0Owls\n\n{OWLS}") == ["Owls"]


def test_a_snippet_is_reported_and_not_opened():
    document = read("a.md", f'--8<-- "README.md"\n\n{OWLS}')
    assert sentences(document) == [OWLS]
    assert "includes other files" in document.notes[0]


def test_terms_and_rows():
    text = "An **owl** has {term}`talons`.\n\n| Owl | Eggs |\n|-|-|\n| [[Tyto\\|Barn]] | $4$ |"
    assert terms("a.md", text) == ["owl", "talons"]
    assert kept("a.md", text)[1] == "Owl: Barn; Eggs: 4"


def test_mdx_loses_its_javascript():
    text = f"""---\ntitle: Hunters\n---\nimport Tabs from '@theme/Tabs';

export const meta = {{
  note: 'It is no prose at all.',
}};

<Tabs values={{[{{label: 'a', when: () => 1 > 0}}]}}>
    <TabItem label="Owls">
        Barn <Hint id="a">owls</Hint> hunt{{' '}}mice at night.
    </TabItem>
</Tabs>

{{/* It is only a comment. */}}
<Chart />

{BATS} The newest version is <Version /> now. The newest version is {{meta.version}} too."""
    assert sentences(read("a.mdx", text)) == [OWLS, BATS]
    assert (headings("a.mdx", text), kept("a.mdx", text)[0]) == (["Hunters"], "Owls:")


def test_a_notebook_gives_its_markdown_cells():
    cells = [
        {"cell_type": "markdown", "source": ["# Owls\n", OWLS, "\n```\nnever closed"]},
        {"cell_type": "code", "source": "hunt()", "outputs": [{"text": "It caught two mice."}]},
        {"cell_type": "markdown", "source": BATS},
    ]
    notebook = json.dumps({"cells": cells})
    assert kept("a.ipynb", notebook) == [OWLS, BATS]
    assert left_out("a.ipynb", notebook)[-2:] == [
        (Omission.CODE, "hunt()"),
        (Omission.CODE, "It caught two mice."),
    ]
    with pytest.raises(QGError, match="not a Jupyter notebook"):
        read("a.ipynb", "[1, 2]")

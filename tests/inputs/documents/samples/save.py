"""Has LibreOffice save article.md in each format that is not here yet.

It needs its English hyphenation. Delete a file to have it made again.
"""

import subprocess
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
SPACES = {
    "office": "office:1.0",
    "text": "text:1.0",
    "style": "style:1.0",
    "table": "table:1.0",
    "draw": "drawing:1.0",
    "presentation": "presentation:1.0",
    "fo": "xsl-fo-compatible:1.0",
    "svg": "svg-compatible:1.0",
}
STYLES = """<office:styles>
<style:style style:name="Standard" style:family="paragraph">
 <style:paragraph-properties fo:margin-bottom="2.5mm" fo:text-align="justify"/>
 <style:text-properties fo:font-size="11pt" fo:language="en" fo:country="US" fo:hyphenate="true"/>
</style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
 style:default-outline-level="1"><style:paragraph-properties fo:keep-with-next="always"/>
 <style:text-properties fo:font-size="15pt" fo:font-weight="bold"/></style:style>
<style:style style:name="Preformatted_20_Text" style:display-name="Preformatted Text"
 style:family="paragraph"><style:text-properties fo:font-family="Liberation Mono"/></style:style>
<text:list-style style:name="Dots">
 <text:list-level-style-bullet text:level="1" text:bullet-char="•"/></text:list-style>
</office:styles><office:automatic-styles>
<style:page-layout style:name="Small">
 <style:page-layout-properties fo:page-width="105mm" fo:page-height="120mm" fo:margin="10mm"/>
 <style:header-style><style:header-footer-properties fo:margin-bottom="5mm"/></style:header-style>
 <style:footer-style><style:header-footer-properties fo:margin-top="5mm"/></style:footer-style>
</style:page-layout>
<style:style style:name="Mono" style:family="text">
 <style:text-properties fo:font-family="Liberation Mono"/></style:style>
</office:automatic-styles>"""
MARGINS = """<office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="Small">
<style:header><text:p>This leaflet is published by the Harbour Society.</text:p></style:header>
<style:footer><text:p>Page <text:page-number/></text:p></style:footer>
</style:master-page></office:master-styles>"""


def paragraph(text, style="Standard"):
    return f'<text:p text:style-name="{style}">{escape(text, False)}</text:p>'


def element(part):
    lines = part.splitlines()
    if part.startswith("#"):
        attributes = 'text:style-name="Heading_20_1" text:outline-level="1"'
        return f"<text:h {attributes}>{part.lstrip('# ')}</text:h>"
    if part.startswith("-"):
        items = (f"<text:list-item>{paragraph(line[2:])}</text:list-item>" for line in lines)
        return f'<text:list text:style-name="Dots">{"".join(items)}</text:list>'
    if part.startswith("`"):
        code = (f'<text:span text:style-name="Mono">{line}</text:span>' for line in lines[1:-1])
        return "".join(f'<text:p text:style-name="Preformatted_20_Text">{c}</text:p>' for c in code)
    if part.startswith("|"):
        rows = ""
        for line in [lines[0], *lines[2:]]:
            cells = map(paragraph, line.strip("| ").split(" | "))
            row = "".join(f"<table:table-cell>{cell}</table:table-cell>" for cell in cells)
            rows += f"<table:table-row>{row}</table:table-row>"
        return f"<table:table>{'<table:table-column/>' * 2}{rows}</table:table>"
    return paragraph(part)


def slide(title, parts):
    def frame(content, top, kind=""):
        boxed = content if "<table:" in content else f"<draw:text-box>{content}</draw:text-box>"
        place = f'svg:x="1cm" svg:y="{top}cm" svg:width="24cm" svg:height="2cm"'
        return f"<draw:frame {kind} {place}>{boxed}</draw:frame>"

    heading = frame(
        paragraph(title.lstrip("# ")),
        0,
        'presentation:class="title" presentation:style-name="Default-title"',
    )
    body = "".join(frame(element(part), 3 + 3 * row) for row, part in enumerate(parts))
    return f"<draw:page>{heading}{body}</draw:page>"


def document(kind, head, body):
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{prefix}:{space}"' for name, space in SPACES.items())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {spaces} office:version="1.2" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">{head}'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def main():
    parts, sections = (HERE / "article.md").read_text().strip().split("\n\n"), []
    for part in parts:
        sections += [(part, [])] if part.startswith("#") else []
        sections[-1][1].extend([] if part.startswith("#") else [part])
    locked = 'pdf:writer_pdf_Export:{"EncryptFile":{"type":"boolean","value":"true"},'
    locked += '"DocumentOpenPassword":{"type":"string","value":"open"}}'
    text = "".join(map(element, parts))
    sources = {
        "article.fodt": (
            document("text", STYLES + MARGINS, text),
            ["docx", "odt", "rtf", "pdf", "html"],
        ),
        "bare/article.fodt": (document("text", STYLES, text), ["epub", "txt:Text (encoded):UTF8"]),
        "locked.fodt": (document("text", "", paragraph("Secret.")), [locked]),
        "article.fodp": (
            document("presentation", STYLES, "".join(slide(*one) for one in sections)),
            ["pptx", "odp"],
        ),
    }
    with TemporaryDirectory() as scratch:
        Path(scratch, "bare").mkdir()
        for name, (content, formats) in sources.items():
            Path(scratch, name).write_text(content)
            for kind in formats:
                if (HERE / Path(name).name).with_suffix("." + kind.partition(":")[0]).exists():
                    continue
                options = ["--headless", "--convert-to", kind, "--outdir", HERE]
                subprocess.run(["soffice", *options, Path(scratch, name)], check=True)


if __name__ == "__main__":
    main()

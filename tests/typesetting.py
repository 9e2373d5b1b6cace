"""Writes small PDFs for tests, with each piece of text where the test puts it."""

FONTS = {
    "roman": "Times-Roman",
    "bold": "Times-Bold",
    "italic": "Times-Italic",
    "code": "Courier",
    "symbol": "Symbol",
    "wingdings": "Wingdings-Regular",
    "msam": "MSAM10",
    "ocr": "GlyphLessFont",
}
SLIDE = 720, 405


def at(x, y, *runs, size=10, font="roman"):
    """Draw text with `y` from the top. A run is a string, or a string, a font and a rise."""
    drawn = []
    for run in runs:
        text, name, rise = (run, font, 0) if isinstance(run, str) else run
        scaled = size * 0.65 if rise else size
        drawn.append(f"/{name} {scaled} Tf {rise} Ts <{text.encode('cp1252').hex()}> Tj")
    return f"BT 1 0 0 1 {x} {-y} Tm {' '.join(drawn)} 0 Ts ET"


def column(x, y, lines, size=10, font="roman"):
    """Draw the lines one under the other."""
    lines = lines.split("\n") if isinstance(lines, str) else lines
    return "\n".join(
        at(x, y + 1.2 * size * n, line, size=size, font=font) for n, line in enumerate(lines)
    )


def table(xs, y, rows, header_font="bold"):
    return "\n".join(
        column(x, y + 30 * n, cell, font="roman" if n else header_font)
        for n, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
    )


def pdf(*pages, size=(612, 792), links=()):
    """Each page is a list of drawings. Each link is a left, top, right and bottom on every page."""
    width, height = size
    fonts = "".join(
        f"/{key} <</Type/Font/Subtype/Type1/BaseFont/{name}"
        + "/Encoding/WinAnsiEncoding" * (key != "symbol")
        + "/FontDescriptor<</Flags 33>>" * (key == "ocr")
        + ">>"
        for key, name in FONTS.items()
    )
    annotations = "".join(
        f"<</Subtype/Link/Rect[{left} {height - bottom} {right} {height - top}]>>"
        for left, top, right, bottom in links
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Font<<{fonts}>>>>",
    ]
    for page in pages:
        content = "\n".join([f"1 0 0 1 0 {height} cm", *page])
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]/Resources 3 0 R"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    parts, offsets, length = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        offsets.append(f"{length:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        length += len(parts[-1])
    count = len(objects) + 1
    parts += [f"xref\n0 {count}\n0000000000 65535 f \n", *offsets]
    parts.append(f"trailer<</Size {count}/Root 1 0 R>>\nstartxref\n{length}\n%%EOF")
    return "".join(parts).encode()

"""Builds small Word, PowerPoint, OpenDocument and RTF files, and reads them."""

import io
import zipfile

from reading import read

OPEN_XML = "http://schemas.openxmlformats.org"
OPEN_XML_SPACES = " ".join(
    f'xmlns:{prefix}="{OPEN_XML}/{path}"'
    for prefix, path in {
        "w": "wordprocessingml/2006/main",
        "p": "presentationml/2006/main",
        "a": "drawingml/2006/main",
        "wp": "drawingml/2006/wordprocessingDrawing",
        "dgm": "drawingml/2006/diagram",
        "c": "drawingml/2006/chart",
        "m": "officeDocument/2006/math",
        "r": "officeDocument/2006/relationships",
        "mc": "markup-compatibility/2006",
    }.items()
)
OPEN_DOCUMENT_SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "style", "table", "presentation")},
        "draw": "drawing",
        "fo": "xsl-fo-compatible",
        "svg": "svg-compatible",
    }.items()
)


def archive(entries):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as made:
        for name, content in entries.items():
            made.writestr(name, content)
    return data.getvalue()


def part(tag, content, attributes=""):
    return f"<{tag} {OPEN_XML_SPACES} {attributes}>{content}</{tag}>"


def relationships(targets):
    """Each target's id is its name, and its kind is its name without any number."""
    kinds = f"{OPEN_XML}/officeDocument/2006/relationships"
    listed = "".join(
        f'<Relationship Id="{name}" Type="{kinds}/{name.rstrip("0123456789")}" Target="{name}"/>'
        for name in targets
    )
    return f"<Relationships>{listed}</Relationships>"


def open_xml(main, parts):
    """In this package, the main part and each slide refer to all of the other parts."""
    sources = ["officeDocument", *(name for name in parts if name.rstrip("0123456789") == "slide")]
    listings = {f"_rels/{name}.rels": relationships(parts) for name in sources}
    root = {"_rels/.rels": relationships(["officeDocument"]), "officeDocument": main}
    return archive(root | listings | parts)


def docx(body, **parts):
    return open_xml(part("w:document", f"<w:body>{body}</w:body>"), parts)


def pptx(*slides, attributes="", **parts):
    for number, shapes in enumerate(slides, 1):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        parts[f"slide{number}"] = part("p:sld", tree, attributes)
    listed = "".join(f'<p:sldId r:id="slide{n + 1}"/>' for n in range(len(slides)))
    main = f'<p:sldIdLst>{listed}</p:sldIdLst><p:sldSz cx="100" cy="100"/>'
    return open_xml(part("p:presentation", main), parts)


def open_document(kind, body, styles=""):
    content = (
        f"<office:document-content {OPEN_DOCUMENT_SPACES}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return archive({"content.xml": content})


def outline(name, data, pages=None):
    """Return each block's text, after "# " for a heading or the reason why it is left out."""
    return [
        f"{block.left_out.name}: {block.text}"
        if block.left_out
        else "# " * (block.is_heading and bool(block.text)) + block.text
        for block in read(name, data, pages).blocks
    ]

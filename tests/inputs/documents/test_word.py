"""Reading Word files."""

import zipfile

from reading import FOLDER, read, sentences, zipped


def test_a_word_file_with_a_formula_has_no_sentence_with_a_hole():
    with zipfile.ZipFile(FOLDER / "article.docx") as archive:
        xml = archive.read("word/document.xml").decode()
    formula = '</w:t></w:r><m:oMath xmlns:m="m"/><w:r><w:t>'
    found = sentences(
        read("a.docx", zipped("article.docx", {"word/document.xml": xml.replace("72", formula)}))
    )
    assert (len(found), "feet high" in str(found)) == (26, False)

"""PubMed records, as EFetch and the baseline files give them."""

from pathlib import Path
from xml.etree import ElementTree

from remir.errors import InputError
from remir.formats.text import read_text


def read_abstracts(path: Path) -> dict[str, str]:
    """Each article's abstract by PubMed id, its sections joined and markup removed; empty if it has none."""
    try:
        root = ElementTree.fromstring(read_text(path))
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from error
    if root.tag != "PubmedArticleSet":
        raise InputError(f"{path} is not PubMed XML: it holds <{root.tag}>, not <PubmedArticleSet>.")
    return {
        citation.findtext("PMID", ""): " ".join(
            "".join(section.itertext()) for section in citation.iterfind("Article/Abstract/AbstractText")
        )
        for citation in root.iterfind("PubmedArticle/MedlineCitation")
    }

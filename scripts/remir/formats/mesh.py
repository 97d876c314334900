"""The MeSH hierarchy, from NLM's descYYYY.xml or mtreesYYYY.bin, or a table of tree numbers."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from remir.errors import InputError
from remir.formats.layout import read_layout

# Headings never start with a slash.
ROOT = "/"


@dataclass(frozen=True)
class Mesh:
    headings: dict[str, str]
    """The heading at each tree number."""
    aliases: dict[str, str]
    """The heading of each descriptor id and entry term, where the file has them."""

    def parents(self) -> dict[str, set[str]]:
        """Each heading's parents. Top-level ones hang under a node for their letter, and the letters under `ROOT`."""
        parents = defaultdict(set)
        for number, heading in self.headings.items():
            category = ROOT + number[0]
            parents[heading].add(self.headings.get(number.rpartition(".")[0], category))
            parents[category] = {ROOT}
        return dict(parents)


def read_mesh(path: Path) -> Mesh:
    """Read any of the three forms. The table has the columns `mesh_id`, `mesh_name` and `mesh_tree_number`."""
    layout = read_layout(path)
    if "<DescriptorRecordSet" in layout.text[:1000]:
        mesh = _from_xml(layout.text, path)
    elif layout.has("mesh_tree_number"):
        table = layout.columns(id="mesh_id", name="mesh_name", number="mesh_tree_number")
        mesh = Mesh(*(dict(zip(table[key], table["name"], strict=True)) for key in ("number", "id")))
    else:
        lines = re.findall(r"^(.+);([A-Z]\d\d[.\d]*)$", layout.text, re.MULTILINE)
        mesh = Mesh({number: heading for heading, number in lines}, {})
    if not mesh.headings:
        raise InputError(
            f"{path} holds no MeSH tree numbers. Give NLM's descriptor XML or mtrees file, "
            "or a table of mesh_id, mesh_name and mesh_tree_number."
        )
    return mesh


def _from_xml(text: str, path: Path) -> Mesh:
    mesh = Mesh({}, {})
    try:
        for _, record in ElementTree.iterparse(io.StringIO(text)):
            if record.tag == "DescriptorRecord":
                heading = record.findtext("DescriptorName/String", "")
                numbers = [number.text or "" for number in record.iterfind("TreeNumberList/TreeNumber")]
                terms = [term.text or "" for term in record.iterfind("ConceptList/Concept/TermList/Term/String")]
                mesh.headings.update(dict.fromkeys(numbers, heading))
                mesh.aliases.update(dict.fromkeys([record.findtext("DescriptorUI", ""), *terms], heading))
                record.clear()
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from error
    return mesh

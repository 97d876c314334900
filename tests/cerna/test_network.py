import networkx as nx
import numpy as np
import pandas as pd
import pytest

from remir.studies.cerna import network_figures
from remir.studies.cerna.cohort import Cohort, Targets
from remir.studies.cerna.network import build_network, link_diseases, write_graphml

AWKWARD = '<b>$x^{$ & "y"'
NAMES = ["G1", AWKWARD, "G3", "mir-1", "mir-2", "mir-3", "L1", "L2"]


def network(in_module):
    features = pd.DataFrame({"feature": NAMES, "name": NAMES, "type": ["mRNA"] * 3 + ["miRNA"] * 3 + ["lncRNA"] * 2})
    cohort = Cohort(np.ones((2, 8)), features, pd.DataFrame(), [])
    targets = np.array([[1, 1, 1, 0, 0, 0, 1, 1], [1, 0, 0, 0, 0, 0, 1, 0], [1, 1, 0, 0, 0, 0, 0, 1]], dtype=bool)
    known = Targets(["miR-1", "miR-2", "miR-3"], [[3], [4], [5]], targets, {}, "", [])
    selected = features["name"].isin(["G1", AWKWARD, "L1"])
    marked = features.assign(selected=selected, in_module=selected | features["name"].isin(in_module))
    return build_network(cohort, known, marked.assign(log2_fold_change=np.nan, change="not tested"))


@pytest.mark.parametrize(("in_module", "mirnas"), [(["mir-1", "mir-3"], {"miR-1"}), (["mir-3"], {"miR-1", "miR-2"})])
def test_mirnas_of_the_module_come_first_and_must_link_both_types(in_module, mirnas):
    _, edges = network(in_module)
    assert set(edges["mirna"]) == mirnas
    assert set(edges["target"]) == {"G1", AWKWARD, "L1"}


def test_names_stay_text_in_graphml_and_figures(tmp_path):
    nodes, edges = network(["mir-1"])
    write_graphml(nodes, edges, tmp_path / "network.graphml")
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert set(graph.successors("miR-1")) == {"G1", AWKWARD, "L1"}
    assert graph.nodes["L1"] == {"name": "L1", "type": "lncRNA", "in_module": True, "change": "not tested"}
    pairs = pd.DataFrame({"lncrna": ["l1", "L1", "L2"], "disease": ["liver $^{$", "asthma", "liver cancer"]})
    links = link_diseases(nodes, pairs, ["Liver"])
    assert links.to_numpy().tolist() == [["L1", "asthma", False], ["L1", "liver $^{$", True]]
    network_figures.figure4(nodes, edges, links, "", [tmp_path / "figure.png"], simulated=False)
    assert (tmp_path / "figure.png").stat().st_size > 5000

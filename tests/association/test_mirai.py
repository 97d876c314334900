from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from remir.methods import lanczos, mirai, mixed_matrix
from remir.methods.network import Network
from remir.methods.network_projection import Projected
from remir.studies.association.published.example import LINKS

BOTH = pytest.mark.parametrize("settings", [mirai.PRINTED, mirai.RECIPE], ids=["printed", "recipe"])


def cosines(rows, columns):
    return rows @ columns.T / np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(columns, axis=1))


def whole(network, settings, rows):
    return np.hstack(list(mirai.matrices(network, settings, rows).values()))


def test_projection_gives_the_papers_example():
    weights = [[9, 3, 0, 0], [2, 6, 2, 2], [0, 3, 6, 3], [0, 3, 3, 6]]
    links = [[9, 3, 0, 0], [11, 9, 2, 2], [2, 9, 8, 5], [2, 9, 5, 8], [0, 6, 9, 9]]
    np.testing.assert_allclose(12 * mirai.target_weights(LINKS), weights, atol=1e-12)
    np.testing.assert_allclose(12 * mirai.projection(sparse.csr_array(LINKS)) @ LINKS, links, atol=1e-12)


@given(arrays(bool, st.tuples(st.integers(1, 40), st.integers(1, 8))), st.floats(0, 1))
def test_projection_equals_the_formula_and_conserves_each_rows_resource(links, share):
    matrix = links.astype(float)
    spread = mirai.projection(sparse.csr_array(matrix), share) @ matrix
    np.testing.assert_allclose(spread, share * matrix @ mirai.target_weights(matrix) + (1 - share) * matrix, atol=1e-12)
    np.testing.assert_allclose(spread.sum(axis=1), matrix.sum(axis=1), atol=1e-12)


@given(st.integers(0, 1000), st.sampled_from([0, 0.95]), st.sampled_from([(150, 4), (6, 40), (90, 300)]), st.booleans())
def test_products_of_a_matrix_with_repeated_rows_and_columns_equal_those_of_the_whole(seed, share, shape, is_sparse):
    random = np.random.default_rng(seed)
    filled = random.random(shape) < random.choice([0.01, 0.4])
    matrix = (filled * random.integers(1, 99, shape))[np.ix_(*(random.integers(size, size=size) for size in shape))]
    projected = Projected(sparse.csr_array(matrix) if is_sparse else matrix, share, weight=0.25)
    expected, vectors = 0.25 * mirai.projection(matrix, share) @ matrix, random.normal(size=(len(matrix), 3))
    np.testing.assert_allclose(projected.gram(), expected @ expected.T, atol=1e-8)
    np.testing.assert_allclose(projected.gram_times(vectors), expected @ expected.T @ vectors, atol=1e-8)
    np.testing.assert_allclose(projected.transpose_times(vectors), expected.T @ vectors, atol=1e-8)


def test_the_five_matrices_of_a_small_network():
    network = replace(
        Network.of_reports(np.array([[0, 0, 0], [1, 1, 0], [2, 1, 0]]), 3, 2),
        similarity=np.array([[1, 0.8], [0.8, 1]]),
        neighbours=np.array([[0, 1, 60_000], [1, 0, 60_000], [1, 2, 100], [2, 1, 100]]),
        families=np.array([0, -1, -1]),
        words=sparse.csr_array([[1.0, 2, 1], [1, 0, 1], [1, 0, 0]]),
    )
    everyone = np.ones(3, bool)
    printed = mirai.matrices(network, mirai.PRINTED, everyone)
    np.testing.assert_allclose(printed["diseases"], [[1, 0.8], [0.8, 1], [0.8, 1]])
    np.testing.assert_allclose(printed["neighbours"][1], [0.5, 0, 1], atol=1e-5)
    assert printed["families"].sum(axis=1).tolist() == [1, 0, 0]
    first = np.array([0, 2 * np.log2(3), np.log2(1.5)])
    np.testing.assert_allclose(printed["words"], [first / np.linalg.norm(first), [0, 0, 1], [0, 0, 0]])

    recipe = mirai.matrices(network, replace(mirai.RECIPE, disease_projection=0), everyone)
    assert recipe["diseases"][0].tolist() == [1, 0, 0, 0.5, 0, 0.5, 0, 0]
    assert recipe["neighbours"][1].tolist() == [0, 0, 0.25]
    assert recipe["families"].tolist() == [[0, 0.25], [0.25, 0], [0.25, 0]]


@BOTH
@pytest.mark.parametrize("rank", [15, 60])
@pytest.mark.parametrize("genes", [40, None], ids=["few targets", "all targets"])
def test_scores_equal_those_of_a_dense_svd(study, settings, rank, genes):
    network = replace(study.network, targets=study.network.targets[:, :genes])
    matrix = whole(network, settings, np.ones(network.shape[0], bool))
    vectors = np.linalg.svd(matrix, full_matrices=False)[2][:rank].T
    expected = cosines(matrix @ vectors, vectors[: network.shape[1]])
    np.testing.assert_allclose(mirai.score_all(network, settings, rank), expected, atol=1e-8)


@BOTH
def test_held_out_scores_equal_rebuilding_the_matrices_for_each_disease(study, settings):
    network, ranks = study.network, [5, 20]
    test = np.arange(network.shape[0]) % 4 == 0
    diseases = np.flatnonzero(network.links[~test].any(axis=0))
    scores = mirai.score_held_out(network, settings, test, diseases, ranks)
    vectors = np.linalg.svd(whole(network, settings, ~test), full_matrices=False)[2].T
    for place, disease in enumerate(diseases):
        blind = replace(network, reports=network.reports[network.reports[:, 1] != disease], words=0 * network.words)
        queries = whole(blind, settings, test)
        for score, rank in zip(scores, ranks, strict=True):
            expected = cosines(queries @ vectors[:, :rank], vectors[[disease], :rank])
            np.testing.assert_allclose(score[:, place], expected[:, 0], atol=1e-7)


@BOTH
def test_a_mirna_with_nothing_but_the_hidden_link_scores_zero(study, settings):
    network = study.network.without("targets").without("neighbours")
    lonely = np.arange(8)
    reports = np.vstack([network.reports[network.reports[:, 0] >= 8], np.column_stack([lonely, lonely, 0 * lonely])])
    network = replace(network, reports=reports, families=np.arange(network.shape[0]))
    scores = mirai.score_held_out(network, settings, np.arange(network.shape[0]) < 20, lonely, [20])[0]
    assert (scores[lonely, lonely] == 0).all()


def test_the_rank_never_splits_equal_singular_values():
    pairs = [(mirna, 0, 0) for mirna in range(3)] + [(3 + one, 1 + one, 0) for one in range(4)]
    network = Network.of_reports(np.array(pairs), 7, 5)
    assert (mirai.score_all(network, mirai.PRINTED, 3) == mirai.score_all(network, mirai.PRINTED, 1)).all()


@BOTH
@pytest.mark.parametrize("crowded", [1 / 16, 1 / 4])
def test_the_path_of_large_tables_gives_the_same_scores(study, settings, crowded, monkeypatch):
    test, diseases = np.arange(study.network.shape[0]) % 9 == 0, np.arange(5)
    expected = mirai.score_held_out(study.network, settings, test, diseases, [8])
    solved, solve = [], lanczos.leading_eigenpairs
    monkeypatch.setattr(lanczos, "leading_eigenpairs", lambda *given: solved.append(solve(*given)) or solved[-1])
    monkeypatch.setattr(lanczos, "BLOCK", 2)
    monkeypatch.setattr(mirai, "PAPER_RANK", 1)
    monkeypatch.setattr(mixed_matrix, "CROWDED", crowded)
    np.testing.assert_allclose(mirai.score_held_out(study.network, settings, test, diseases, [8]), expected, atol=1e-6)
    assert solved[0] is not None


@pytest.mark.parametrize(
    ("spectrum", "is_solved"),
    [
        (1 / np.arange(1, 401), True),
        (np.append(np.full(25, 2), 1 / np.arange(1, 376)), False),
        (np.append(np.arange(1, 21), np.zeros(380)), False),
    ],
    ids=["distinct", "repeated more often than a block can show", "of low rank"],
)
def test_lanczos_is_right_or_gives_up(spectrum, is_solved):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(400, 400)))[0]
    matrix = rotation * spectrum @ rotation.T
    found = lanczos.leading_eigenpairs(matrix.__matmul__, 400, 30)
    assert (found is not None) == is_solved
    if found:
        np.testing.assert_allclose(found[0], spectrum[:30], rtol=1e-10)
        np.testing.assert_allclose(np.abs(found[1].T @ rotation[:, :30]), np.eye(30), atol=1e-5)

"""Differential expression by pydeseq2, solving blocks of genes at once through its `Inference` hook.

pydeseq2 spends most of its time calling an optimiser once for each gene. The model, its priors, the handling of
outliers and the filtering all remain its own, and so does any gene that a block solver does not settle.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pydeseq2.dds import DeseqDataSet
from pydeseq2.default_inference import DefaultInference
from pydeseq2.ds import DeseqStats
from scipy.optimize.elementwise import bracket_root, find_root
from scipy.special import digamma, ndtr

from remir.methods.progress import progress_bar

CELLS_PER_BLOCK = 200_000
RIDGE = 1e-6
# Below this dispersion the slope of the likelihood is lost in rounding.
FLAT_DISPERSION = 1e-6


def _blocks(counts: np.ndarray, step: str) -> Iterator[np.ndarray]:
    blocks = np.array_split(np.arange(counts.shape[1]), 1 + counts.size // CELLS_PER_BLOCK)
    return progress_bar(blocks, step)


def _information(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """X' W X for each row of `weights` (genes x samples)."""
    terms = design.shape[1]
    return (weights @ (design[:, :, None] * design[:, None, :]).reshape(-1, terms**2)).reshape(-1, terms, terms)


class BlockInference(DefaultInference):
    """The same estimates as the default, with its argument names. Counts arrive as samples x genes."""

    def lin_reg_mu(
        self, counts: np.ndarray, size_factors: np.ndarray, design_matrix: np.ndarray, min_mu: float
    ) -> np.ndarray:
        fitted = design_matrix @ (np.linalg.pinv(design_matrix) @ (counts / size_factors[:, None]))
        return np.maximum(fitted * size_factors[:, None], min_mu)

    def alpha_mle(
        self, counts: np.ndarray, design_matrix: np.ndarray, mu: np.ndarray, alpha_hat: np.ndarray, **options: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        start = np.log(alpha_hat)
        precision = 1 / options["prior_disp_var"] if options.get("prior_reg") else 0
        y, mean = np.ascontiguousarray(counts.T), np.ascontiguousarray(mu.T)

        def slope(log_alpha: np.ndarray, gene: np.ndarray) -> np.ndarray:
            """Of the negative Cox-Reid log-likelihood, with the prior if there is one."""
            alpha = np.exp(log_alpha)[:, None]
            observed, expected = y[gene], mean[gene]
            inflation = 1 + expected * alpha
            gain = (digamma(observed + 1 / alpha) - digamma(1 / alpha) - np.log(inflation)) / alpha
            weights = expected / inflation
            change = np.linalg.solve(_information(design_matrix, weights), _information(design_matrix, weights**2))
            cox_reid = -alpha[:, 0] * np.trace(change, axis1=1, axis2=2) / 2
            prior = (log_alpha - start[gene]) * precision
            return (gain - (observed - expected) / inflation).sum(axis=1) + cox_reid + prior

        low, high = np.log(FLAT_DISPERSION), np.log(options["max_disp"])
        alpha, settled = np.empty(len(start)), np.empty(len(start), dtype=bool)
        for genes in _blocks(counts, "Dispersions"):
            near = np.clip(start[genes], low + 1, high - 1)
            bracket = bracket_root(slope, near - 0.5, near + 0.5, xmin=low, xmax=high, args=(genes,), maxiter=6)
            root = find_root(slope, bracket.bracket, args=(genes,), tolerances={"xatol": 1e-4})
            alpha[genes] = np.exp(root.x)
            settled[genes] = root.success & (bracket.f_bracket[0] < 0) & (start[genes] > low)
        if (rest := ~settled).any():
            alpha[rest], settled[rest] = super().alpha_mle(
                counts[:, rest], design_matrix, mu[:, rest], alpha_hat[rest], **options
            )
        return alpha, settled

    def irls(
        self, counts: np.ndarray, size_factors: np.ndarray, design_matrix: np.ndarray, disp: np.ndarray, **options: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        design, ridge = design_matrix, RIDGE * np.eye(design_matrix.shape[1])
        beta = (np.linalg.pinv(design) @ np.log(counts / size_factors[:, None] + 0.1)).T
        leverage, settled = np.empty(counts.shape), np.zeros(len(beta), dtype=bool)
        for genes in _blocks(counts, "Fold changes"):
            for _ in range(50):
                mean = np.maximum(size_factors * np.exp(beta[genes] @ design.T), options["min_mu"])
                weights = mean / (1 + mean * disp[genes, None])
                working = np.log(mean / size_factors) + counts[:, genes].T / mean - 1
                covariance = np.linalg.inv(_information(design, weights) + ridge)
                updated = (covariance @ ((weights * working) @ design)[..., None])[..., 0]
                done = np.abs(updated - beta[genes]).max(axis=1) < 1e-6
                beta[genes], settled[genes] = updated, done
                spread = np.einsum("sj,gjk,sk->sg", design, covariance[done], design, optimize=True)
                leverage[:, genes[done]] = spread * weights[done].T
                genes = genes[~done & (np.abs(updated).max(axis=1) < 30)]
                if not len(genes):
                    break
        if (rest := ~settled).any():
            beta[rest], _, leverage[:, rest], settled[rest] = super().irls(
                counts[:, rest], size_factors, design, disp[rest], **options
            )
        return beta, size_factors[:, None] * np.exp(design @ beta.T), leverage, settled

    def wald_test(
        self, design_matrix: np.ndarray, disp: np.ndarray, lfc: np.ndarray, mu: np.ndarray, **options: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if options["alt_hypothesis"] is not None:
            return super().wald_test(design_matrix, disp, lfc, mu, **options)
        contrast = np.asarray(options["contrast"])
        information = _information(design_matrix, (mu / (1 + mu * disp)).T)
        direction = np.linalg.inv(information + options["ridge_factor"]) @ contrast
        error = np.sqrt(np.einsum("gj,gjk,gk->g", direction, information, direction))
        statistic = (lfc - options["lfc_null"]) @ contrast / error
        return 2 * ndtr(-np.abs(statistic)), statistic, error


def differential_expression(
    counts: np.ndarray, case: np.ndarray, size_factors: np.ndarray, inference: DefaultInference | None = None
) -> pd.DataFrame:
    """DESeq2's Wald test of the `case` samples over the rest, unpaired and unshrunk.

    Parameters
    ----------
    counts : samples x genes.
    case : boolean, for each sample.
    size_factors : for each sample, as from `remir.methods.count_scaling.size_factors`.
    inference : pydeseq2's solvers, in place of those for blocks.

    Examples
    --------
    >>> counts = np.random.default_rng(0).negative_binomial(20, 0.1, (12, 60))
    >>> counts[:6, 0] *= 4
    >>> round(differential_expression(counts, np.arange(12) < 6, np.ones(12))["log2_fold_change"][0])
    2
    """
    if np.ndim(counts) != 2 or not len(counts) == len(case) == len(size_factors):
        raise ValueError(f"`counts` must be {len(case)} samples x genes, not of shape {np.shape(counts)}")
    inference = inference or BlockInference(n_cpus=1)
    samples = pd.DataFrame({"group": np.where(case, "case", "base")}, index=np.arange(len(case)).astype(str))
    frame = pd.DataFrame(counts, index=samples.index, columns=np.arange(counts.shape[1]).astype(str), copy=False)
    # pydeseq2 warns when it takes a mean dispersion for a trend that will not fit, which is usual for miRNAs.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = DeseqDataSet(
            counts=frame, metadata=samples, design="~group", inference=inference, quiet=True, low_memory=True
        )
        # The steps of `deseq2()` after the first: its own size factors take minutes where every gene has a zero.
        model.obs["size_factors"] = size_factors
        model.layers["normed_counts"] = counts / size_factors[:, None]
        model.var["_normed_means"] = model.layers["normed_counts"].mean(axis=0)
        model.fit_genewise_dispersions()
        model.fit_dispersion_trend()
        model.fit_dispersion_prior()
        model.fit_MAP_dispersions()
        model.fit_LFC()
        model.calculate_cooks()
        model.refit()
        test = DeseqStats(model, contrast=["group", "case", "base"], inference=inference, quiet=True)
        test.summary()
    names = {"baseMean": "mean", "log2FoldChange": "log2_fold_change", "pvalue": "p", "padj": "p_adjusted"}
    return test.results_df[list(names)].rename(columns=names).reset_index(drop=True)

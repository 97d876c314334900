"""What a matrix holds: counts, other abundances, logarithms or genotypes.

It is judged from the bulk of the values, so that no single cell can change the answer.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.methods.normalisation import LOG2_FACTORS
from remir.samples.measured import Measured
from remir.samples.spread import Spread, measure_spread

STATED_SCALES = ("counts", "intensities", *LOG2_FACTORS)
SCALES = (*STATED_SCALES, "logged_counts", "genotypes", "unclear")
CALLS = (-1, 0, 1, 2, 3)

CELLS_JUDGED = 400_000
BULK = 0.99
# No log2 abundance or Ct value comes near the first, and unlogged data rarely stay below the second.
MOST_LOGGED, LEAST_UNLOGGED = 50, 100
# Proportions, ratios and dosages stay at or below this. They are neither logarithms nor abundances.
MOST_FRACTION = 2
# Of the values above zero. Many of RSEM's and miRDeep2's estimated counts are whole, and few normalised values are.
LEAST_WHOLE = 0.2
LEAST_ROUNDED = 100  # from here on, a value that is written with three digits is whole
# Of the values above zero. Estimated counts have a few below 1, and FPKM a quarter or more.
MOST_BELOW_ONE = 0.15
# The slope of log spread on log level, over features: about 1 before a logarithm is taken, and about 0 after.
UNLOGGED_SLOPE, LOGGED_SLOPE = 0.7, 0.6
LEAST_BENT = 10  # logs of x + 1 that stay below this may still spread as x does
# An array's background steadies its faint logarithms, which gives them a slope too. But it is steeper than that of
# plain values, or else the bright features vary by a smaller share of their level than plain ones do.
ARRAY_SLOPE = 1.2
MOST_STEADY, LEAST_UNLOGGED_VARIATION = 0.07, 0.2
MOST_ARRAY_LOG = 20  # scanners have at most so many bits
LEAST_BRIGHT = 0.05  # of the detected features; a whole transcriptome has several times as many
MANY_FEATURES = 50  # for their total to measure sequencing depth
# The median feature's correlation with its sample's total: enough for whole numbers, and enough for any others.
LEAST_DEPTH_CORRELATION, PLAIN_DEPTH_CORRELATION = 0.15, 0.4
LEAST_READ = 0.5  # what one rescaled read is worth; in FPKM it is worth a hundredth
SAMPLES_FOR_A_STEP = 6
AMPLE_READS = 10  # for counting noise not to hide it
# Totals that differ by less, on the log scale, were made equal.
SAME_TOTAL = 0.05
# A sample is logged among plain ones if this share of its values are fractions, and another's are so many times larger.
MOSTLY_FRACTIONS, MIXED_RATIO = 0.8, 20
ROWS_COMPARED = 1000


def judge_scale(values: np.ndarray) -> str:
    """`genotypes`, `counts`, `logged_counts`, `log2`, `intensities` (TPM and the like too) or `unclear`.

    Parameters
    ----------
    values : features x samples, NaN where missing.

    Examples
    --------
    >>> counts = np.random.default_rng(0).negative_binomial(1, 0.01, (100, 6))
    >>> judge_scale(counts), judge_scale(np.log2(counts + 1)), judge_scale(np.log2(counts * 1.7 + 0.5))
    ('counts', 'logged_counts', 'log2')
    """
    values = np.asarray(values, dtype=float)
    if values.ndim != 2:
        raise ValueError(f"`values` must be features x samples, but its shape is {values.shape}.")
    values = values[:: max(1, values.size // CELLS_JUDGED)]
    present = values[np.isfinite(values)]
    if not present.any():
        return "unclear"
    if are_genotypes(present):
        return "genotypes"
    top, is_signed = _top(present), np.mean(present < 0) > 1 - BULK
    if not is_signed and _are_counts(values, present, top):
        return "counts"
    if top >= LEAST_UNLOGGED:
        return "intensities"
    if top < MOST_LOGGED and is_signed:
        return "log2"
    if top < MOST_LOGGED and _are_logged_counts(present):
        return "logged_counts"
    return _scale_by_spread(values, top)


def _scale_by_spread(values: np.ndarray, top: float) -> str:
    """Small values may be logarithms or faint abundances. Each answer needs evidence of its own."""
    spread = _spread_of(values)
    is_growing = spread.slope > UNLOGGED_SLOPE and spread.least_slope > LOGGED_SLOPE
    if is_growing and spread.variation > LEAST_UNLOGGED_VARIATION and top > LEAST_BENT:
        return "intensities"
    if not _could_be_logs(values, top):
        return "unclear"
    is_level = spread.most_slope < LOGGED_SLOPE
    is_steady = spread.variation < MOST_STEADY
    leaves_background = spread.least_slope > ARRAY_SLOPE and spread.variation < LEAST_UNLOGGED_VARIATION
    is_array = top < MOST_ARRAY_LOG and (is_steady or leaves_background)
    return "log2" if is_level or is_array else "unclear"


def _could_be_logs(values: np.ndarray, top: float) -> bool:
    return MOST_FRACTION < top < MOST_LOGGED and not _are_faint(values)


def _spread_of(values: np.ndarray) -> Spread:
    known = values[np.isfinite(values).mean(axis=1) > 0.5]
    # Near zero, log2(x + 1) is still proportional to x.
    return measure_spread(known[np.nanmean(known, axis=1) > MOST_FRACTION])


def are_genotypes(present: np.ndarray) -> bool:
    """Whether numbers are calls: 0, 1 and 2 copies of an allele, R/qtl's 1, 2 and 3, or -1, 0 and 1."""
    distinct = np.unique(present)
    return len(distinct) <= 3 and bool(np.isin(distinct, CALLS).all())


def with_scale(measured: Measured, stated: str = "", *, undo_logs: bool = True) -> Measured:
    """Judges the scale or checks the stated one, and turns log2(count + 1) back into counts."""
    if stated and stated not in STATED_SCALES:
        raise InputError(f"The scale must be one of {', '.join(STATED_SCALES)}, not {stated!r}.")
    require_values(measured)
    values = measured.values.to_numpy()
    judged = judge_scale(values[~measured.is_control] if measured.is_control.any() else values)
    if judged != "genotypes":
        _require_one_scale(measured)
    if judged == "logged_counts" and measured.values.index.has_duplicates:
        judged = "log2"  # an array's whole intensities
    if judged == "logged_counts" and undo_logs and stated in ("", "counts"):
        counts = np.rint(np.exp2(measured.values) - 1)
        note = f"The values of {measured.path.name} are log2(count + 1), and the logarithm was undone."
        return replace(measured, values=counts, scale="counts").noting(note)
    if stated in LOG2_FACTORS and judged in ("counts", "intensities") and (top := _top(values)) >= LEAST_UNLOGGED:
        raise InputError(
            f"{measured.path}: its scale is {stated}, but values reach {top:,.0f}, so they are not logged."
        )
    if stated == "counts":
        _require_counts(values, judged, measured.path)
    return replace(measured, scale=stated or judged)


def require_values(measured: Measured) -> None:
    """Every sample has a value."""
    if len(empty := measured.values.columns[np.isnan(measured.values.to_numpy()).all(axis=0)]):
        raise InputError(
            f"{measured.path} has no value at all for {examples(empty)}. Remove such samples from the sheet."
        )


def require_clear(measured: Measured, remedy: str = "State its `scale`.") -> None:
    """The values are known to be logarithms or known not to be."""
    if measured.scale in ("unclear", "genotypes"):
        low, high = np.nanquantile(measured.values.to_numpy(), [1 - BULK, BULK])
        raise InputError(
            f"{measured.path}: nearly all values lie between {low:.3g} and {high:.3g}, which does not show whether "
            f"they are logarithms. {remedy}"
        )


def as_in_tissue(measured: Measured) -> Measured:
    """Settles a small panel's scale for samples of tissue, whose plain values are never as steady as logarithms."""
    if measured.scale != "unclear":
        return measured
    values = measured.values.to_numpy()
    are_logs = _could_be_logs(values, _top(values)) and _spread_of(values).variation < LEAST_UNLOGGED_VARIATION
    return replace(measured, scale="log2") if are_logs else measured


def as_counts(measured: Measured) -> pd.DataFrame:
    """Whole read counts. Fractional estimates (RSEM, salmon) are rounded; logarithms and rates are refused."""
    _require_counts(measured.values.to_numpy(), measured.scale, measured.path)
    return np.rint(measured.values)


def as_log2(measured: Measured) -> pd.DataFrame:
    """Values that are not counts as log2. Before a logarithm is taken, one is added to all if any is not positive."""
    require_clear(measured)
    values = measured.values
    if measured.scale in LOG2_FACTORS:
        return values * LOG2_FACTORS[measured.scale]
    return np.log2(values if values.min(axis=None) > 0 else values.clip(lower=0) + 1)


def kind_of_values(values: np.ndarray, path: Path) -> str:
    """`counts` that still need scaling to a common depth, other `expression`, or `other` if a zero is a measurement.

    Zero means "not detected" only in abundances: not in centred data, proportions, genotypes or small scores.
    """
    present = values[np.isfinite(values)]
    if not present.any() or np.mean(present < 0) > 1 - BULK or _top(present) <= MOST_FRACTION:
        return "other"
    scale = judge_scale(values)
    if scale == "genotypes" or (scale == "counts" and present.max() <= 10):
        return "other"
    if scale != "counts" or not _follow_depth(values):
        return "expression"
    if np.count_nonzero(np.ptp(values, axis=1)) < MANY_FEATURES:
        raise InputError(
            f"{path} has whole numbers that rise and fall together. Among so few features that may be sequencing "
            "depth or biology. Set `values: counts` to scale each sample to its total, or `values: expression` if "
            "they are normalised already."
        )
    return "counts"


def _top(values: np.ndarray) -> float:
    """The size that the bulk of the values other than zero stay within."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, BULK, method="lower")) if len(sizes) else 0.0


def _are_counts(values: np.ndarray, present: np.ndarray, top: float) -> bool:
    positive = present[present > 0]
    if _have_three_digits(positive):
        return False
    if np.mean(positive % 1 == 0) >= BULK:
        return True
    if top < MOST_LOGGED or _looks_normalised(values):
        return False
    has_zeros = not present.all()
    if not has_zeros and (positive % 0.5 == 0).all():
        return False  # a scanner's medians of pixels
    # A floor is whole by choice, and large values by rounding.
    floor, faint = np.quantile(positive, [1 - BULK, 0.1])
    telling = positive[(positive > floor) & (positive < max(LEAST_ROUNDED, faint))]
    if len(telling) and np.mean(telling % 1 == 0) >= LEAST_WHOLE:
        return True
    return has_zeros and _are_rescaled_counts(values)


def _have_three_digits(positive: np.ndarray) -> bool:
    """Whether the values are whole only by rounding, as Agilent's 1.23e+04 is."""
    large = positive[positive >= 10 * LEAST_ROUNDED]
    return len(np.unique(large)) >= 10 and bool(np.mean(large % 10 == 0) >= BULK)


def _are_rescaled_counts(values: np.ndarray) -> bool:
    """Counts that tximport has rescaled are never whole, but keep their depth, and a step of about 1 from zero."""
    # The least of many samples would be smaller than the usual step.
    few = values[:, :SAMPLES_FOR_A_STEP]
    sparse = few[(few == 0).any(axis=1) & (few > 0).any(axis=1)]
    if len(sparse) and np.median(np.where(sparse > 0, sparse, np.inf).min(axis=1)) < LEAST_READ:
        return False
    ample = values[(values >= AMPLE_READS).all(axis=1)]
    return len(ample) >= MANY_FEATURES and _follow_depth(ample, PLAIN_DEPTH_CORRELATION)


def _looks_normalised(values: np.ndarray) -> str:
    """Why fractions cannot be estimated counts, if they cannot."""
    totals = np.nansum(values, axis=0)
    if len(totals) > 1 and np.ptp(totals) < 0.01 * totals.max():
        return "fractions and the same total in every sample, so it looks normalised (CPM or TPM)"
    if np.count_nonzero((values > 0) & (values < 1)) > MOST_BELOW_ONE * np.count_nonzero(values > 0):
        return "many fractions below 1, so it looks normalised (FPKM or the like)"
    return ""


def _require_counts(values: np.ndarray, scale: str, path: Path) -> None:
    if (values < 0).any():
        cause = "negative values, so it looks logged or centred"
    elif scale in (*LOG2_FACTORS, "logged_counts", "unclear"):
        cause = f"fractions and hardly a value above {_top(values):.3g}, so it looks logged"
    else:
        cause = _looks_normalised(values) if scale == "intensities" else ""
    if cause:
        raise InputError(f"{path} has {cause}. Raw read counts are needed.")


def _are_logged_counts(present: np.ndarray) -> bool:
    """Whether the values are log2(count + 1), as UCSC Xena has them: then the small ones come from whole numbers."""
    decimals = next((places for places in range(5) if np.allclose(present, present.round(places), 0, 1e-9)), 5)
    counts = np.exp2(present[(present > 0) & (present < MOST_LOGGED)]) - 1
    # How far rounding the logarithm may have moved a count. Within 0.06 of a whole number, one in eight is by chance.
    error = (counts + 1) * np.log(2) * 0.51 * 10.0**-decimals
    # Large intensities are whole too, once they are rounded to three digits.
    telling = (error < 0.06) & (counts <= max(100, np.quantile(counts, 0.1)))
    counts, is_whole = counts[telling], np.abs(counts - np.rint(counts))[telling] <= error[telling]
    return len(np.unique(np.rint(counts[is_whole]))) >= 10 and bool(is_whole.mean() >= 1.5 * LEAST_WHOLE)


def _are_faint(values: np.ndarray) -> bool:
    """Whether hardly a feature averages above 2, as in a table of lncRNAs. Such values look the same logged or not."""
    level = np.nan_to_num(values).mean(axis=1)
    return bool(np.nanmin(values) >= 0 and np.mean(level[level > 0] > MOST_FRACTION) < LEAST_BRIGHT)


def _follow_depth(values: np.ndarray, least_correlation: float = LEAST_DEPTH_CORRELATION) -> bool:
    """Whole numbers may already be normalised. Raw counts give themselves away by rising with their sample's total."""
    values = np.maximum(np.nan_to_num(values), 0)
    varying, totals = values[np.ptp(values, axis=1) > 0], values.sum(axis=0)
    # Most miRNAs are hardly ever seen, and say nothing of depth.
    if (common := np.mean(varying > 0, axis=1) >= 0.5).sum() >= 2:
        varying = varying[common]
    if len(varying) < 2 or np.ptp(np.log1p(totals)) < SAME_TOTAL:
        return False
    # In a small panel a feature is much of the total, so it is compared with the rest.
    others = totals - varying if len(varying) < MANY_FEATURES else totals[None]
    own, rest = (logs - logs.mean(axis=1, keepdims=True) for logs in (np.log1p(varying), np.log1p(others)))
    lengths = np.linalg.norm(own, axis=1) * np.linalg.norm(rest, axis=1)
    return bool(np.median((own * rest).sum(axis=1) / np.maximum(lengths, 1e-12)) > least_correlation)


def _require_one_scale(measured: Measured) -> None:
    """Joined files may mix logged and plain samples. Whole numbers, however small, are a shallow library."""
    values = measured.values.to_numpy()
    values = np.abs(np.nan_to_num(values[:: max(1, len(values) // ROWS_COMPARED)]))
    if len(values) < MANY_FEATURES:
        return
    has_fractions = (values != np.rint(values)).sum(axis=0) > MOSTLY_FRACTIONS * (values > 0).sum(axis=0)
    if not has_fractions.any() or values.max() < LEAST_UNLOGGED:
        return
    tops = np.array([_top(column) for column in values.T])
    logged = has_fractions & (tops < MOST_LOGGED)
    if logged.any() and tops.max() > max(LEAST_UNLOGGED, MIXED_RATIO * tops[logged].max()):
        names = examples(measured.values.columns[logged])
        raise InputError(f"{measured.path}: {names} look logged, but other samples do not. Give all on one scale.")

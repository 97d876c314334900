"""The figures of the controls."""

from matplotlib.figure import Figure

from remir.report.style import BLUE, GREY, LIGHT_GREY, ORANGE, VERMILION, new_figure, plain
from remir.report.summary import count
from remir.results import NotRun, Result
from remir.studies.offtarget.figures.parts import MOST_ROWS, grouped_bars
from remir.studies.offtarget.results import NEEDS_TWO


def overlaps(controls: Result) -> Figure | NotRun:
    totals = controls.table("controls/overlaps")
    if totals.empty:
        return NEEDS_TWO
    figure, axes = new_figure(width=7.5, height=1.5 + 0.6 * len(totals))
    labels = [f"{row.comparison} ({count(round(row.pairs), 'pair')})" for row in totals.itertuples()]
    bars = {
        "shared": ("observed", BLUE),
        "expected_matched": ("expected at the same expression", ORANGE),
        "expected": ("expected by chance", LIGHT_GREY),
    }
    grouped_bars(axes, totals, labels, bars, "{:,.0f}")
    axes.set_xlabel("Genes shared, summed over pairs of experiments")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def selections(controls: Result) -> Figure:
    table = controls.table("controls/selections").head(MOST_ROWS)
    figure, axes = new_figure(width=7.5, height=1.5 + 0.42 * len(table))
    labels = [
        f"{plain(row['experiment'], 30)} ({row['genes']:,} genes{'' if row['transfection'] else '; no transfection'})"
        for row in table.to_dict("records")
    ]
    bars = {
        "share_in_top_5_percent": ("among the 5% best expressed", ORANGE),
        "share_selected_when_scrambled": ("also selected with scrambled labels", GREY),
    }
    grouped_bars(axes, table, labels, bars, "{:.2f}")
    axes.set(xlabel="Share of the genes that the paper's method selects", xlim=(0, 1.08))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def splits(followup: Result) -> Figure | NotRun:
    table = followup.table("controls/control_splits").head(MOST_ROWS)
    if table.empty:
        return NotRun("no experiment has the four controls that a split needs")
    figure, axes = new_figure(height=1.5 + 0.42 * len(table))
    bars = {"splits": ("tested", LIGHT_GREY), "splits_with_any_gene": ("reported any gene", VERMILION)}
    grouped_bars(axes, table, [plain(name, 30) for name in table["experiment"]], bars, "{:.0f}")
    axes.set_xlabel("Splits of the control samples into two groups")
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    return figure

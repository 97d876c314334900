import pytest

from remir.studies.epistasis.cohort import Given
from remir.studies.epistasis.prepare import prepare, read_for_paper


@pytest.fixture(scope="session")
def prepared():
    """Runs the step `prepare`, or with `for_paper` the step `paper_input`."""

    def run(expression, samples=None, *, folds=None, for_paper=False, **options):
        step = read_for_paper if for_paper else prepare
        return step(Given(expression, samples, **options), detected=0.8, folds=folds)

    return run


@pytest.fixture(scope="session")
def colon(data, prepared):
    return prepared(data / "epistasis" / "bc_matrix.txt", for_paper=True)

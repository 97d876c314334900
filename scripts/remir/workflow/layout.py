"""The names of a job's files within its folder."""

from remir.steps import Exhibit


def result_file(job: str) -> str:
    return "summary.json" if job == "summary" else f"work/{job}.npz"


def record_file(job: str) -> str:
    return f"work/{job}.json"


def figure_files(exhibit: Exhibit, name: str) -> list[str]:
    return [f"{name}/"] if exhibit.many else [f"{name}.png", f"{name}.pdf"]

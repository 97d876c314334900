"""What a run was made from: config, seed, files, code and library versions."""

import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from remir import __version__
from remir.sources.verify import checksum

LIBRARIES = (
    "biopython",
    "GEOparse",
    "matplotlib",
    "networkx",
    "numba",
    "numpy",
    "pandas",
    "pydeseq2",
    "PyWavelets",
    "scikit-learn",
    "scipy",
    "statsmodels",
    "tensorly",
)


def write_provenance(
    *,
    files: list[Path] | None,
    config: dict[str, Any],
    urls: dict[str, str],
    versions: dict[str, str],
    provenance: Path,
) -> None:
    """`urls` gives the catalogued address of those files that have one; `versions` what only the Snakefile knows."""
    software = {"remir": __version__, **versions, "python": platform.python_version()}
    record = {
        "seed": config["seed"],
        "sources": [_describe(path, urls.get(str(path), "")) for path in sorted(set(files or []))],
        "versions": software | {name: metadata.version(name) for name in LIBRARIES},
        "config": config,
    }
    provenance.write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")


def _describe(path: Path, url: str) -> dict[str, Any]:
    download_record = Path(f"{path.resolve()}.json")
    fetched = json.loads(download_record.read_bytes()) if path.is_symlink() and download_record.exists() else {}
    return {
        "file": str(path),
        "url": fetched.get("url", url),
        "fetched": fetched.get("fetched", ""),
        "sha256": checksum(path),
        "bytes": path.stat().st_size,
    }

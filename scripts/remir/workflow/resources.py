"""Resources that follow a job's input. Memory and time double on each retry."""

import os
from collections.abc import Callable
from typing import Any

Resource = Callable[..., int]


def memory(megabytes: int, per_input_mb: float = 0) -> Resource:
    """For `resources.mem_mb`."""
    return _growing(megabytes, per_input_mb)


def minutes(base: int, per_input_mb: float = 0) -> Resource:
    """For `resources.runtime`."""
    return _growing(base, per_input_mb)


def cores(most: int, *, above_input_mb: float) -> Resource:
    """For `threads`. A small input would leave further threads idle, while other jobs wait for them."""

    def amount(wildcards: Any, input: Any) -> int:
        # Snakemake asks before the input has been made, and again afterwards.
        is_small = all(map(os.path.exists, input)) and input.size_mb <= above_input_mb
        return 1 if is_small else most

    return amount


def _growing(base: int, per_input_mb: float) -> Resource:
    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        return round((base + (per_input_mb * input.size_mb if per_input_mb else 0)) * 2 ** (attempt - 1))

    return amount

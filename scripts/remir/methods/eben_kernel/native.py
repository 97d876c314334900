"""How the kernels are compiled, and their calls into SciPy's BLAS and LAPACK.

numba's own `np.dot` and `np.linalg` cannot work on the corner of a larger buffer, have no triangular products, and
add seconds of compilation. Fortran reads a row-major array as its transpose.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

# Kernels allocate nothing and only call each other, so they do without reference counts and Python wrappers, which
# would take most of the compile time.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INNER_OPTIONS: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True}
kernel: Any = njit(**INNER_OPTIONS)
# Each level of calls optimises all below it again, so a large kernel with one caller is compiled as part of it.
# For the same reason callers write np.int64(0): a literal would have the callee compiled twice.
inlined: Any = njit(inline="always", **INNER_OPTIONS)

PLAIN, TRANSPOSED, LOWER, UPPER = map(ord, "NTLU")


def _routine(library: str, name: str) -> Any:
    """A routine that takes its arguments as one tuple. Scalar results, such as `info`, are dropped."""
    symbol = f"remir_{name}"
    binding.add_symbol(symbol, get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    real = types.float32 if name.startswith("s") else types.float64

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointers = []
        for kind, value in zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True):
            if isinstance(kind, types.Array):
                pointer = context.make_array(kind)(context, builder, value).data
            else:
                scalar = context.cast(builder, value, kind, real if isinstance(kind, types.Float) else types.int32)
                pointer = cgutils.alloca_once_value(builder, scalar)
            pointers.append(builder.bitcast(pointer, cgutils.voidptr_t))
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers)

    return intrinsic(lambda typing, arguments: (types.void(arguments), generate))


dgemm, dgemv, dger, dcopy, dswap, dtrsv, ssyrk = (
    _routine("blas", name) for name in ("dgemm", "dgemv", "dger", "dcopy", "dswap", "dtrsv", "ssyrk")
)
dlacpy, dpotrf, dpotri = (_routine("lapack", name) for name in ("dlacpy", "dpotrf", "dpotri"))


@kernel
def project(matrix: np.ndarray, rows: int, columns: int, vector: np.ndarray, scale: float, out: np.ndarray) -> None:
    """out = scale * matrix[:rows, :columns] @ vector"""
    dgemv((TRANSPOSED, columns, rows, scale, matrix, matrix.shape[1], vector, 1, 0.0, out, 1))


@kernel
def subtract_rows(start: np.ndarray, matrix: np.ndarray, rows: int, weights: np.ndarray, out: np.ndarray) -> None:
    """out = start - weights @ matrix[:rows]"""
    dcopy((len(out), start, 1, out, 1))
    dgemv((PLAIN, len(out), rows, -1.0, matrix, len(out), weights, 1, 1.0, out, 1))


@njit(fastmath={"reassoc", "contract"}, **INNER_OPTIONS)
def dot(left: np.ndarray, right: np.ndarray, length: int) -> float:
    total = 0.0
    for k in range(length):
        total += left[k] * right[k]
    return total

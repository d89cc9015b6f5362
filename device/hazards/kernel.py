"""How this stage's inner loops are compiled.

They allocate nothing, so they can do without numba's reference counts, which cost more than a small helper's work.
A cached kernel keeps its own copy of the helpers that it calls: after changing one, delete this `__pycache__`.
"""

from typing import Any

from numba import njit

_UNTYPED_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "forceinline": True}
kernel = njit(cache=True, error_model="numpy", nogil=True, **_UNTYPED_OPTIONS)

"""Keeps glibc from handing each step's tensors back to the system, only to fault them in again."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def keep_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)  # No threshold is high enough for a large layer's gradient.
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)

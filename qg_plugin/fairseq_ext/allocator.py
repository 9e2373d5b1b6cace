"""Keeps glibc from handing each step's tensors back to the system, only to fault them in again."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # The most that glibc accepts.
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)

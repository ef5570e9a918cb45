"""Setting up a process that runs a command, or a job of a sweep."""

import ctypes
import logging
import platform
import sys

from doublecross.core.errors import printable


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        lead = "doublecross: warning: " if record.levelno >= logging.WARNING else ""
        print(printable(lead + record.getMessage().replace("\n", " ")), file=sys.stderr, flush=True)


_NOTICES = _Notices()


def set_up_process() -> None:
    log = logging.getLogger("doublecross")
    log.addHandler(_NOTICES)
    log.setLevel(logging.INFO)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """Stop glibc from giving each large tensor back to the kernel, to fault it in again at once."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 512 << 20)
        libc.mallopt(mmap_threshold, 32 << 20)

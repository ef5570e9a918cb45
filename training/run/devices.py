"""Finding the device that a run asks for, or saying why it cannot be had."""

import logging
import shutil
import warnings

import torch

from doublecross.env import DoublecrossError
from doublecross.training.run.processes import ProcessGroup

_INSTALL = "pip install --force-reinstall torch --index-url https://download.pytorch.org/whl/"

_log = logging.getLogger(__name__)


def find_device(name: str, group: ProcessGroup) -> torch.device:
    """`auto` falls back to the CPU, with a warning if there is a GPU that cannot be used."""
    if name.lower() == "cpu":
        return torch.device("cpu")
    index, found = int(name.partition(":")[2] or 0) + group.local_rank, torch.cuda.device_count()
    fault = _fault(index if index < found else 0)
    if name.lower() == "auto":
        if not fault and 0 < found < group.local_size:
            fault = f"each of {group.local_size} processes needs a GPU, and torch finds {found}"
        if fault:
            _log.warning("not using the GPU, since %s", fault)
        return torch.device("cpu") if fault or not found else torch.device("cuda", index)
    if fault or index >= found:
        lack = f"this process needs cuda:{index}, and torch finds {found} CUDA devices"
        raise DoublecrossError(f"device={name} is not available: {fault or lack}")
    return torch.device("cuda", index)


def share_out(name: str, job: int) -> str:
    """The device for one job of a sweep: they take the GPUs in turn."""
    found = torch.cuda.device_count()
    return f"cuda:{job % found}" if found > 1 and not _fault(job % found) else name


def _fault(index: int) -> str | None:
    """What is wrong with a GPU that is there. Torch can count one that it cannot use."""
    if not torch.cuda.device_count():
        if torch.version.cuda is None and shutil.which("nvidia-smi"):
            return (
                f"this machine has NVIDIA's driver, but torch {torch.__version__} is built for the "
                f"CPU alone; install a CUDA build: {_INSTALL}cu130"
            )
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            _try_kernel(index)
    except (AssertionError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        return (
            f"torch {torch.__version__} finds a GPU, but cannot use it ({cause}); update NVIDIA's "
            f"driver or, for an older card or driver, install an older build: {_INSTALL}cu126"
        )
    return None


def _try_kernel(index: int) -> None:
    torch.ones(1, device=torch.device("cuda", index)).add(1).item()

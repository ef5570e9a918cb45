"""The processes that train one run together. `torchrun` starts them; without it there is one.

Each plays its own games, and they average their gradients before every step, so their weights
stay the same. Only rank 0 touches the run's directory: machines need share no disk.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed.rendezvous import rendezvous

from doublecross.env import DoublecrossError

T = TypeVar("T")


@dataclass(frozen=True)
class ProcessGroup:
    """
    Attributes:
        local_rank: This process's number among the `local_size` on its machine.
    """

    rank: int = 0
    size: int = 1
    local_rank: int = 0
    local_size: int = 1

    @classmethod
    def from_environment(cls) -> "ProcessGroup":
        if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "RANK" not in os.environ:
            return cls()
        rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        local = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        return cls(rank, size, *local)

    @property
    def is_rank_zero(self) -> bool:
        return self.rank == 0

    @contextmanager
    def joined(self, device: torch.device) -> Iterator[None]:
        if self.size == 1:
            yield
            return
        # Torch's optimisers import this, and its default arguments keep any group that exists by
        # then. That group's threads would outlive the run, and can abort Python as it exits.
        import_module("torch.distributed.nn")
        with _contact(), _patient_threads():
            store, _, _ = next(rendezvous("env://"))
            # torchrun keeps its store across restarts, with the dead processes' addresses in it.
            attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
            dist.init_process_group(
                "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo",
                store=dist.PrefixStore(f"doublecross/{attempt}", store),  # type: ignore[attr-defined]
                rank=self.rank,
                world_size=self.size,
            )
        try:
            yield
        finally:
            dist.destroy_process_group()

    def gather(self, number: float) -> list[float]:
        """Every process's number, in order of rank."""
        numbers = torch.zeros(self.size, dtype=torch.float64)
        numbers[self.rank] = number
        if self.size > 1:
            with _contact():
                dist.all_reduce(numbers)
        return numbers.tolist()

    def share(self, item: T) -> list[T]:
        """Every process's item, in order of rank."""
        items = [item] * self.size
        if self.size > 1:
            with _contact():
                dist.all_gather_object(items, item)
        return items

    def average(self, tensor: Tensor) -> None:
        """Replace a tensor by its mean over the processes.

        DistributedDataParallel regroups the gradients after its first step. That changes the order
        of the sums, so a resumed run would round differently from one that was left alone.
        """
        if self.size > 1:
            with _contact():
                dist.all_reduce(tensor)
            tensor /= self.size

    def from_rank_zero(self, make: Callable[[], T]) -> T:
        """Call `make` in rank 0 alone, and give its result, or its refusal, to everyone."""
        if self.size == 1:
            return make()
        message: list[Any] = [None]
        if self.is_rank_zero:
            try:
                message[0] = make()
            except (DoublecrossError, OSError) as error:
                message[0] = error
        with _contact():
            dist.broadcast_object_list(message, device=torch.device("cpu"))
        result: T | Exception = message[0]
        if isinstance(result, Exception):
            raise result
        return result


@contextmanager
def _patient_threads() -> Iterator[None]:
    """Threads started here do not interrupt others when they wake (Linux only).

    With no core to spare, gloo's listening thread would interrupt the one that holds its lock, then
    spin for a whole time slice. That doubles the cost of each exchange.
    """
    changed = False
    with suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            changed = True
    try:
        yield
    finally:
        if changed:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


@contextmanager
def _contact() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = re.sub(r"^\[.*?\]\s*", "", str(error)).splitlines()[0].split(". ")[0]
        raise DoublecrossError(
            f"lost contact with another training process ({cause}); "
            "start them all again to resume from the last save"
        ) from None

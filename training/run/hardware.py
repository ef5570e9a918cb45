"""What a run trains on, and the settings that follow from it."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import torch
from joblib import cpu_count

from doublecross.agents.network.agent import runs_compiled
from doublecross.agents.network.fused.passes import why_not_compiled
from doublecross.agents.network.fused.threads import helper_threads
from doublecross.agents.network.shape import Shape
from doublecross.env import DoublecrossError
from doublecross.training.config import TrainConfig
from doublecross.training.run.devices import find_device
from doublecross.training.run.processes import ProcessGroup

_BATCHES = {"cpu": (256, 512), "cuda": (2048, 4096)}  # games an update, and positions a step
_NARROW = 96

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hardware:
    """`threads`, `games` and `minibatch` are for each process."""

    group: ProcessGroup
    device: torch.device
    bfloat16: bool
    threads: int
    games: int
    minibatch: int

    @classmethod
    def choose(cls, config: TrainConfig, group: ProcessGroup) -> "Hardware":
        device = find_device(config.device, group.local_rank)
        games, minibatch = _BATCHES[device.type]
        return cls(
            group,
            device,
            _takes_bfloat16(config.precision.lower(), device),
            config.threads or _usable_threads(group),
            config.ppo.games or games,
            config.ppo.minibatch or minibatch,
        )

    @contextmanager
    def in_use(self) -> Iterator["Hardware"]:
        """Join the group. All take rank 0's precision, or their weights would drift apart."""
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
        with self.group.joined(self.device):
            rounds = self.group.from_rank_zero(lambda: self.bfloat16)
            precision = "bfloat16" if rounds else "float32"
            yield replace(self, bfloat16=_takes_bfloat16(precision, self.device))

    @contextmanager
    def for_network(self, shape: Shape, config: TrainConfig) -> Iterator["Hardware"]:
        """Start the threads. Call this within `in_use`, once the network is known."""
        device, bfloat16 = self.device, self.bfloat16
        # Compiled in float32, a narrow network is quicker than torch makes it in bfloat16.
        is_narrow = shape.width <= _NARROW and config.precision.lower() == "auto"
        if is_narrow and runs_compiled(shape, device, bfloat16=False):
            bfloat16 = bfloat16 and runs_compiled(shape, device, bfloat16=True)
        if device.type == "cpu" and self.group.is_rank_zero and (cause := why_not_compiled(shape)):
            _log.info("%s trains in torch, which is slower, because %s", shape.architecture, cause)
        # Between operations torch's own threads spin, on cores that the other stages need.
        in_torch = device.type == "cpu" and not runs_compiled(shape, device, bfloat16)
        own, usual = max(1, self.threads // 2) if in_torch else 1, torch.get_num_threads()
        torch.set_num_threads(own)
        try:
            with helper_threads(self.threads - own):
                yield replace(self, bfloat16=bfloat16)
        finally:
            torch.set_num_threads(usual)

    def to_json(self) -> dict[str, int | str]:
        return {
            "device": str(self.device),
            "precision": "bfloat16" if self.bfloat16 else "float32",
            "processes": self.group.size,
            "threads": self.threads,
            "games": self.games,
            "minibatch": self.minibatch,
        }


def _takes_bfloat16(precision: str, device: torch.device) -> bool:
    if device.type == "cpu":
        has = torch.cpu.get_capabilities().get
        # Without AMX, Intel's bfloat16 is slower than its float32. SSE4a marks AMD's, which is not.
        quicker = bool(has("amx_bf16") or (has("avx512_bf16") and has("sse4a")))
        return precision == "bfloat16" or (quicker and precision == "auto")
    able = torch.cuda.get_device_capability(device)[0] >= 8
    if precision == "bfloat16" and not able:
        raise DoublecrossError(f"precision=bfloat16 is not available: {device} is too old for it")
    return able and precision != "float32"


def _usable_threads(group: ProcessGroup) -> int:
    """Torch counts the machine's cores, whatever a container's quota lets this process use."""
    share = max(1, int(cpu_count(only_physical_cores=True)) // group.local_size)
    limit = os.environ.get("OMP_NUM_THREADS", "")  # joblib sets it to a job's share
    if limit == "1" and group.local_size > 1:  # torchrun sets this, however many cores there are
        return share
    return min(share, int(limit)) if limit.isdecimal() and int(limit) else share

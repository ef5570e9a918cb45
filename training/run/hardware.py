"""What a run trains on, and the settings that follow from it."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import torch
from joblib import cpu_count

from doublecross.agents.network.forward import runs_compiled
from doublecross.agents.network.fused.passes import why_not_compiled
from doublecross.agents.network.shape import Shape
from doublecross.env import DoublecrossError
from doublecross.parallel.threads import helper_threads
from doublecross.training.config import TrainConfig
from doublecross.training.graphs.capture import why_not_captured
from doublecross.training.run.devices import find_device
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.schedule import Batches

_GAMES, _MINIBATCH = 256, 512  # in an update, and positions in a step
_DOUBLINGS = 3  # on a GPU
_MOST_LINES = 1 << 19  # in a minibatch that has grown; the GPU's memory follows from this
_NARROW = 96

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hardware:
    """`threads` is for each process."""

    group: ProcessGroup
    device: torch.device
    bfloat16: bool
    threads: int

    @classmethod
    def choose(cls, config: TrainConfig, group: ProcessGroup) -> "Hardware":
        device = find_device(config.device, group)
        bfloat16 = _takes_bfloat16(config.precision.lower(), device)
        return cls(group, device, bfloat16, config.threads or _usable_threads(group))

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    def batches(self, config: TrainConfig) -> Batches:
        """They grow only on a GPU, and only if `ppo.games` is unset."""
        batches = Batches(config.ppo.games or _GAMES, config.ppo.minibatch or _MINIBATCH)
        if config.ppo.games or not self.is_gpu:
            return batches
        room = _MOST_LINES // (batches.minibatch * config.board.num_lines)
        return batches._replace(doublings=min(_DOUBLINGS, max(0, room.bit_length() - 1)))

    @contextmanager
    def in_use(self) -> Iterator["Hardware"]:
        """Join the group. All take one kind of device, and rank 0's precision.

        Otherwise they could not exchange gradients, or their weights would drift apart.
        """
        device = self.device
        if device.type == "cuda":
            torch.cuda.set_device(device)
        with self.group.joined(device):
            if not all(self.group.gather(self.is_gpu)) and self.is_gpu:
                _log.warning("not using the GPU, since another process of this run has none")
                device = torch.device("cpu")
            rounds = self.group.from_rank_zero(lambda: self.bfloat16)
            bfloat16 = _takes_bfloat16("bfloat16" if rounds else "float32", device)
            try:
                yield replace(self, device=device, bfloat16=bfloat16)
            except torch.OutOfMemoryError:
                raise DoublecrossError(
                    f"{device} ran out of memory; the same out resumes from its last save with "
                    "smaller batches, such as ppo.games=256 ppo.minibatch=256, or with device=cpu"
                ) from None

    @contextmanager
    def for_network(self, shape: Shape, config: TrainConfig) -> Iterator["Hardware"]:
        """Start the threads. Call this within `in_use`, once the network is known."""
        bfloat16 = self.bfloat16
        # Compiled in float32, a narrow network is quicker than torch makes it in bfloat16.
        is_narrow = shape.width <= _NARROW and config.precision.lower() == "auto"
        if not self.is_gpu and is_narrow and runs_compiled(shape, bfloat16=False):
            bfloat16 = bfloat16 and runs_compiled(shape, bfloat16=True)
        cause = why_not_captured(shape, config.board) if self.is_gpu else why_not_compiled(shape)
        if cause and self.group.is_rank_zero:
            way = "without CUDA graphs" if self.is_gpu else "in torch"
            _log.info("%s trains %s, which is slower, because %s", shape.architecture, way, cause)
        # Between operations torch's own threads spin, on cores that the other stages need.
        in_torch = not self.is_gpu and not runs_compiled(shape, bfloat16)
        own, usual = max(1, self.threads // 2) if in_torch else 1, torch.get_num_threads()
        torch.set_num_threads(own)
        try:
            with helper_threads(self.threads - own):
                yield replace(self, bfloat16=bfloat16)
        finally:
            torch.set_num_threads(usual)

    def __str__(self) -> str:
        device = "the CPU"
        if self.device.type == "cuda":
            device = f"{self.device} ({torch.cuda.get_device_name(self.device)})"
        threads = f"{self.threads} thread{'s' if self.threads > 1 else ''}"
        processes = f" in each of {self.group.size} processes" if self.group.size > 1 else ""
        return f"{device} in {self._precision}, with {threads}{processes}"

    def to_json(self, config: TrainConfig) -> dict[str, int | str]:
        return {
            "device": str(self.device),
            "precision": self._precision,
            "processes": self.group.size,
            "threads": self.threads,
            **self.batches(config)._asdict(),
        }

    @property
    def _precision(self) -> str:
        return "bfloat16" if self.bfloat16 else "float32"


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

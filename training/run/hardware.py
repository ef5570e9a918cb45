"""What a run trains on, and the settings that follow from it."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import torch
from joblib import cpu_count

from doublecross.agents.network.fused.helpers import helped_by
from doublecross.agents.network.fused.program import has_program
from doublecross.agents.network.shape import Shape
from doublecross.env import DoublecrossError
from doublecross.training.config import TrainConfig
from doublecross.training.run.devices import find_device
from doublecross.training.run.team import Team

_BATCHES = {"cpu": (256, 512), "cuda": (2048, 4096)}  # games an update, and positions a step
_NARROW = 96


@dataclass(frozen=True)
class Hardware:
    """`threads`, `games` and `minibatch` are for each process. `mixed` is bfloat16 precision.

    Attributes:
        pool: The threads beside the learner's own. They teach, and help with its fused passes.
    """

    team: Team
    device: torch.device
    mixed: bool
    threads: int
    games: int
    minibatch: int
    teachers: int = 1
    pool: Executor = field(default_factory=lambda: ThreadPoolExecutor(1))

    @classmethod
    def choose(cls, config: TrainConfig, team: Team) -> "Hardware":
        device = find_device(config.device, team.local_rank)
        games, minibatch = _BATCHES[device.type]
        usable = _usable_threads(team)
        on_cpu = usable - config.teacher.enabled if device.type == "cpu" else 1
        threads = config.threads or max(1, on_cpu)
        return cls(
            team,
            device,
            _mixed(config.precision.lower(), device),
            threads,
            config.ppo.games or games,
            config.ppo.minibatch or minibatch,
            max(1, _usable_threads(team, physical=False) - threads),
        )

    @contextmanager
    def in_use(self) -> Iterator["Hardware"]:
        """Join the team. All take the leader's precision, or their weights would drift apart."""
        usual = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
        try:
            with self.team.joined(self.device):
                mixed = self.team.from_leader(lambda: self.mixed)
                yield replace(self, mixed=_mixed("bfloat16" if mixed else "float32", self.device))
        finally:
            torch.set_num_threads(usual)

    @contextmanager
    def for_network(self, shape: Shape, config: TrainConfig) -> Iterator["Hardware"]:
        """Within `in_use`, once the network is known."""
        fused = self.device.type == "cpu" and has_program(shape)
        # Fused in float32, a narrow network is quicker than torch makes it in bfloat16.
        narrow = fused and shape.width <= _NARROW and config.precision.lower() == "auto"
        mixed, helpers = self.mixed and not narrow, 0
        if fused and not mixed:
            torch.set_num_threads(1)  # between operations, its others would spin on our cores
            helpers = (config.threads or _usable_threads(self.team)) - 1
        pool = ThreadPoolExecutor(max(helpers, self.teachers))
        try:
            with helped_by(pool, helpers):
                yield replace(self, mixed=mixed, pool=pool)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def to_json(self) -> dict[str, int | str]:
        return {
            "device": str(self.device),
            "precision": "bfloat16" if self.mixed else "float32",
            "processes": self.team.size,
            "threads": self.threads,
            "games": self.games,
            "minibatch": self.minibatch,
        }


def _mixed(precision: str, device: torch.device) -> bool:
    if device.type == "cpu":
        has = torch.cpu.get_capabilities().get
        # Without AMX, Intel's bfloat16 is slower than its float32. SSE4a marks AMD's, which is not.
        quicker = bool(has("amx_bf16") or (has("avx512_bf16") and has("sse4a")))
        return precision == "bfloat16" or (quicker and precision == "auto")
    able = torch.cuda.get_device_capability(device)[0] >= 8
    if precision == "bfloat16" and not able:
        raise DoublecrossError(f"precision=bfloat16 is not available: {device} is too old for it")
    return able and precision != "float32"


def _usable_threads(team: Team, *, physical: bool = True) -> int:
    """Torch counts the machine's cores, whatever a container's quota lets this process use."""
    share = max(1, int(cpu_count(only_physical_cores=physical)) // team.local_size)
    limit = os.environ.get("OMP_NUM_THREADS", "")  # torchrun and joblib set it
    return min(share, int(limit)) if limit.isdecimal() and int(limit) else share

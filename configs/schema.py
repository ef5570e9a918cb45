"""Every key that `train` and `pipeline` accept. The defaults are in the dataclasses themselves."""

from dataclasses import dataclass, field

from doublecross.arena.ladder.config import LadderConfig
from doublecross.training.config import CurriculumConfig, TrainConfig


@dataclass(frozen=True)
class Config(TrainConfig):
    out: str = "runs/${launch_time:}"
    init: str | None = None
    curriculum: CurriculumConfig = field(default_factory=CurriculumConfig)
    ladder: LadderConfig = field(default_factory=LadderConfig)

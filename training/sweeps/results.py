"""What a sweep's games showed."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from doublecross.storage import Document
from doublecross.training.sweeps.groups import Group
from doublecross.training.sweeps.statistics import (
    MOST_SEEDS,
    UNKNOWN,
    Difference,
    Sample,
    difference,
)


@dataclass(frozen=True)
class Summary:
    """The first of `groups` is the baseline.

    Attributes:
        games: Of each run against each of `against`.
        scores: For each group, `[runs, opponents]`.
    """

    against: list[str]
    games: int
    groups: list[Group]
    scores: list[NDArray[np.float64]]
    warnings: list[str]

    @cached_property
    def samples(self) -> list[Sample]:
        return [Sample(each.mean(axis=1), self._noise(each)) for each in self.scores]

    @cached_property
    def differences(self) -> list[Difference]:
        """For each group after the first."""
        baseline, *others = self.samples
        return [difference(each, baseline, len(others)) for each in others]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """A header, and a row of text for each group."""
        header = ["Group", "Seeds", *self.against, "Mean (95%)", "Difference (95%)", "Verdict"]
        verdicts = [["", "baseline"]]
        verdicts += [[_figure(each, "+"), _verdict(each)] for each in self.differences]
        return header, [
            [group.name, str(len(group.runs))]
            + [f"{100 * score:.1f}" for score in scores.mean(axis=0)]
            + [_figure(sample), *verdict]
            for group, scores, sample, verdict in zip(
                self.groups, self.scores, self.samples, verdicts, strict=True
            )
        ]

    def to_json(self) -> Document:
        baseline, *others = self.groups
        return {
            "against": self.against,
            "games": self.games,
            "groups": [
                {"keys": group.keys, "seeds": [run.seed for run in group.runs]}
                | {"scores": sample.scores.tolist()}
                | {"mean": sample.mean, "interval": sample.interval}
                for group, sample in zip(self.groups, self.samples, strict=True)
            ],
            "differences": [
                {"keys": group.keys, "baseline": baseline.keys} | asdict(each)
                for group, each in zip(others, self.differences, strict=True)
            ],
            "warnings": self.warnings,
        }

    def _noise(self, scores: NDArray[np.float64]) -> float:
        """One win and one loss are added, so that a perfect score still has some."""
        shares = (scores.mean(axis=0) * self.games + 1) / (self.games + 2)
        return float((shares * (1 - shares)).sum() / self.games / len(shares) ** 2)


def _figure(figure: Sample | Difference, sign: str = "") -> str:
    mean, *ends = (f"{100 * each:{sign}.1f}" for each in (figure.mean, *(figure.interval or ())))
    return f"{mean} ({' to '.join(ends)})" if ends else mean


def _verdict(found: Difference) -> str:
    if found.verdict != UNKNOWN or found.interval is None:
        return found.verdict
    more = f"about {found.more_seeds}" if found.more_seeds else f"over {MOST_SEEDS:,}"
    return f"{UNKNOWN}; it needs {more} more seed{'' if found.more_seeds == 1 else 's'}"

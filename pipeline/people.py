"""Grouping a site's people by their strength, and training an imitation of each group."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import group_path
from doublecross.arena.players.job import fit_players
from doublecross.arena.players.logs.cells import folded
from doublecross.core.errors import DoublecrossError
from doublecross.core.progress import Progress, quietly
from doublecross.storage import json_text, read_document, reading, validated, write_atomically
from doublecross.training.config import SHORT_RUN, EvaluationConfig, TrainConfig, run_directory
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.reading import has_copy, load_copy, read_groups, save_copy
from doublecross.training.inputs import Resumed
from doublecross.training.loop import Report, run_loop
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.trainer import StoppedError

FORMAT = 1
FEWEST_GAMES = 500  # the fewest for a group
_GROUPS = "groups.json"
_NETWORK = NetworkShape(width=32, layers=2, global_width=32)
_PASSES, _MOST_STEPS = 4, 500_000  # in imitation, a step is one move of the training data

_log = logging.getLogger(__name__)

Groups = dict[str, tuple[int, list[str]]]
"""Each group by its name, with its number of games and its players."""


@dataclass(frozen=True)
class _Stored:
    games: list[str]
    groups: Groups


@dataclass(frozen=True)
class People:
    """The groups, and the games of each by its name. A run keeps those that it began with."""

    main: TrainConfig
    groups: Groups
    games: dict[str, Demonstrations]

    @classmethod
    def read(cls, main: TrainConfig, progress: Progress, is_finished: bool) -> "People":
        """The run's copy, if it has one, or else those of `imitate.games`. Nothing is written."""
        run = run_directory(main)
        if not (path := group_path(run, _GROUPS)).exists():
            groups = _find_groups(main, progress)
            return cls(main, groups, _read_games(main, groups))
        stored = read_groups_file(path)
        copied = [name for name in stored.groups if has_copy(group_path(run, name))]
        games = {name: load_copy(group_path(run, name), main.board) for name in copied}

        def are_same() -> bool:
            if (groups := _find_groups(main, quietly)) != stored.groups:
                return False
            fresh = _read_games(main, groups)
            return all(games[name].is_copy_of(fresh[name]) for name in games)

        Resumed(run, is_finished).check_games(stored.games, main.imitate.games or [], are_same)
        # A run of 0.3.0 copied a group's games only when its turn came.
        lacking = {name: group for name, group in stored.groups.items() if name not in games}
        return cls(main, stored.groups, games | (_read_games(main, lacking) if lacking else {}))

    def keep(self) -> None:
        """Copy the games into the run.

        The list of groups is written last, to mark a complete copy.
        """
        run = run_directory(self.main)
        is_new = not (path := group_path(run, _GROUPS)).exists()
        for name, games in self.games.items():
            if is_new or not has_copy(group_path(run, name)):
                save_copy(group_path(run, name), games)
        document = {"format": FORMAT, "games": self.main.imitate.games, "groups": self.groups}
        write_atomically(path, json_text(document).encode())

    def train(self, progress: Progress, should_stop: Callable[[], bool]) -> None:
        """Train or resume each imitation in this process alone."""
        main = self.main

        def tell(finished: int, name: str, report: Report) -> None:
            progress(f"imitating the people {name}", (finished + report.done) / len(self.groups))

        for finished, (name, (games, players)) in enumerate(self.groups.items()):
            config = TrainConfig(
                group_path(run_directory(main), name),
                seed=main.seed,
                board=main.board,
                steps=min(_PASSES * games * main.board.num_lines, _MOST_STEPS),
                checkpoint_growth=1.5,
                network=_NETWORK,
                ppo=SHORT_RUN,
                evaluation=EvaluationConfig(games=32, every_steps=_MOST_STEPS, exam_positions=0),
                imitate=replace(main.imitate, players=players),
            )
            on_update = partial(tell, finished, name)
            own = self.games[name]
            if run_loop(config, on_update, should_stop, ProcessGroup(), games=own).done < 1:
                raise StoppedError(
                    f"saved {main.out} in its imitation {name}; the same out resumes it"
                )


def read_groups_file(path: Path) -> _Stored:
    with reading(path, "list of groups"):
        return validated(_Stored, read_document(path, FORMAT))


def _read_games(config: TrainConfig, groups: Groups) -> dict[str, Demonstrations]:
    games = read_groups(config, (players for _, players in groups.values()))
    return dict(zip(groups, games, strict=True))


def _find_groups(config: TrainConfig, progress: Progress) -> Groups:
    """The people who are nearest to each of the levels that they played."""
    findings = fit_players(config.imitate.games or [], config.imitate.bundle, progress=progress)
    wanted = {folded(name) for name in config.imitate.players or ()}
    games, members = Counter[int](), defaultdict[int, list[str]](list)
    for player in findings.players():
        if not wanted or folded(player["name"]) in wanted:
            games[level := round(player["level"])] += player["games"]
            members[level].append(player["name"])
    for level, count in sorted(games.items()):
        if count < FEWEST_GAMES:
            _log.info("The people near level %s have too few games to imitate: %s.", level, count)
    groups = {
        f"near-level{n}": (games[n], members[n]) for n in sorted(games) if games[n] >= FEWEST_GAMES
    }
    if not groups:
        raise DoublecrossError(
            f"too few games for a ladder from people: no group of like strength has {FEWEST_GAMES}"
        )
    return groups

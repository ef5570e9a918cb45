"""Grouping a site's people by their strength, and training an imitation of each group."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import group_path
from doublecross.arena.players.job import fit_players
from doublecross.arena.players.logs.cells import folded
from doublecross.core.errors import DoublecrossError
from doublecross.core.progress import Progress
from doublecross.storage import json_text, read_document, reading, validated, write_atomically
from doublecross.training.config import EvaluationConfig, TrainConfig, run_directory
from doublecross.training.loop import Report, run_loop
from doublecross.training.run.team import Team
from doublecross.training.trainer import StoppedError

FORMAT = 1
FEWEST_GAMES = 500  # of a group
_GROUPS = "groups.json"
_NETWORK = NetworkShape(width=32, layers=2, global_width=32)
_PASSES, _MOST_STEPS = 4, 500_000  # a step is a move that is studied

_log = logging.getLogger(__name__)

Groups = dict[str, tuple[int, list[str]]]
"""For each by its name: how many games it has, and its players."""


def find_groups(config: TrainConfig, progress: Progress) -> Groups:
    """The people who are nearest to each of the levels that they played. A run keeps its first."""
    path = _groups_file(config)
    if path.exists():
        with reading(path, "list of groups"):
            stored = read_document(path, FORMAT)
            if stored.get("games") != config.imitate.games:
                raise DoublecrossError("they are of other games: give the same, or another out")
            return validated(Groups, stored.get("groups"), "groups")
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


def train_groups(
    main: TrainConfig, groups: Groups, progress: Progress, should_stop: Callable[[], bool]
) -> None:
    """Train or resume each imitation in this process alone."""
    path = _groups_file(main)
    path.parent.mkdir(parents=True, exist_ok=True)
    document = {"format": FORMAT, "games": main.imitate.games, "groups": groups}
    write_atomically(path, json_text(document).encode())

    def tell(finished: int, name: str, report: Report) -> None:
        progress(f"imitating the people {name}", (finished + report.done) / len(groups))

    for finished, (name, (games, players)) in enumerate(groups.items()):
        config = TrainConfig(
            group_path(run_directory(main), name),
            seed=main.seed,
            board=main.board,
            steps=min(_PASSES * games * main.board.num_lines, _MOST_STEPS),
            checkpoint_growth=1.5,
            network=_NETWORK,
            evaluation=EvaluationConfig(games=32, every_steps=_MOST_STEPS, exam_positions=0),
            imitate=replace(main.imitate, players=players),
        )
        if run_loop(config, partial(tell, finished, name), should_stop, Team()).done < 1:
            raise StoppedError(f"saved {main.out} in its imitation {name}; the same out resumes it")


def _groups_file(config: TrainConfig) -> Path:
    return group_path(run_directory(config), _GROUPS)

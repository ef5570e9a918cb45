"""Rating each run of a sweep on fresh games, and comparing the groups."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from doublecross.agents.players import own_board, try_out
from doublecross.agents.protocols import closing
from doublecross.agents.specs import load_agent, resolve, spec_of
from doublecross.arena import pages
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.matches.match import play_match
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, user_path
from doublecross.training.sweeps import AGAINST, GAMES, page
from doublecross.training.sweeps.groups import Group, read_groups
from doublecross.training.sweeps.results import Summary
from doublecross.training.sweeps.statistics import FEWEST_SEEDS

_STREAM = 108  # keeps these games apart from those of training and its curves


@refusing_system_errors()
def summarize_sweep(
    sweep: AnyPath,
    *,
    against: Iterable[AnyPath] = AGAINST,
    games: int = GAMES,
    seed: int = 0,
    out: AnyPath | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Compare a directory's runs by their last bots' mean score. `out` gets the page."""
    games = whole_number("games", games, 2, MAX_GAMES)
    seed, tell = whole_number("seed", seed, 0, MAX_SEED), progress or quietly
    if isinstance(against, str) or not (specs := [*dict.fromkeys(map(spec_of, against))]):
        raise DoublecrossError(f"against must be a list of players, got {quote(against)}")
    if out is not None:
        pages.check_destination(user_path(out), page.TITLE, "a sweep's summary")
    groups, warnings = read_groups(user_path(sweep))
    runs = [run for group in groups for run in group.runs]
    opponents = {
        (spec, board): resolve(spec).on(board).agent
        for board in dict.fromkeys(run.board for run in runs)
        for spec in specs
    }
    scores = np.empty((len(runs), len(specs)))
    with closing(opponents.values()), Workers(workers) as processes:
        for (spec, board), agent in opponents.items():
            try_out(spec, agent, board)
        matches = (
            partial(_score, bot, spec, opponents[spec, run.board], games, [seed, _STREAM, n, m])
            for n, run in enumerate(runs)
            for bot in [load_agent(run.path)]
            for m, spec in enumerate(specs)
        )
        for done, score in enumerate(processes.map(matches)):
            scores.flat[done] = score
            tell(f"rating {len(runs)} runs", (done + 1) / scores.size)

    by_group = np.split(scores, np.cumsum([len(group.runs) for group in groups])[:-1])
    summary = Summary(specs, games, groups, by_group, warnings + _cautions(groups))
    if out is not None:
        page.write_page(summary, user_path(out))
    return summary


def _score(bot: Agent, spec: str, opponent: Agent, games: int, seed: Sequence[int]) -> float:
    result = play_match(bot, opponent, games=games, board=own_board({"": bot}), seed=seed)
    if any(result.forfeits):
        raise DoublecrossError(f"the opponent {spec} failed: {result.reasons[1]}")
    return result.score


def _cautions(groups: list[Group]) -> list[str]:
    found = []
    if len(groups) == 1:
        found.append("the runs differ only in their seeds, so there is nothing to compare")
    counts = {len(group.runs) for group in groups}
    if min(counts) < FEWEST_SEEDS:
        which = "each group has" if len(counts) == 1 else "some groups have"
        seeds = "one seed" if min(counts) == 1 else f"{min(counts)} seeds"
        found.append(f"{which} only {seeds}, and a verdict needs {FEWEST_SEEDS}: give seed=1,2,3")
    if len(counts) > 1:
        found.append("some groups have fewer seeds; if their other runs failed, they look too good")
    if len({group.runs[0].board for group in groups}) > 1:
        found.append("each run is rated on its own board, so its opponents differ in strength")
    return found

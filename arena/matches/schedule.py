"""Playing many matches at once, and summing them up."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, islice, product
from typing import Any, TypeVar

from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.matches.blocks import Block, Match
from doublecross.arena.matches.match import Tally
from doublecross.arena.matches.saved import SavedTournament
from doublecross.arena.matches.workers import Workers
from doublecross.arena.progress import Progress, quietly
from doublecross.arena.stats.ratings import ANCHOR_ELO, Results, connected_groups, fit_ratings
from doublecross.arena.stats.results import MatchResult
from doublecross.arena.stats.sprt import UNDECIDED, Sprt
from doublecross.env import Agent, Board
from doublecross.storage import Document

_FEW_DISTINCT = 0.5
_TOO_FEW_TO_TELL = 10

Pairing = TypeVar("Pairing", bound=tuple[Hashable, Hashable])


def pairings(names: Sequence[str], challengers: int = 0) -> list[tuple[str, str]]:
    """A round robin; or a gauntlet, in which the first so many play each of the rest."""
    if challengers:
        return list(product(names[:challengers], names[challengers:]))
    return list(combinations(names, 2))


def set_up(
    players: Mapping[str, Agent],
    pairs: Sequence[tuple[str, str]],
    games: int,
    board: Board,
    seed: tuple[int, ...],
    **options: Any,
) -> dict[tuple[str, str], Match]:
    """A `Match` with these `options` for each pair, seeded by its players' places in `players`."""
    place = {name: number for number, name in enumerate(players)}
    return {
        (a, b): Match(players[a], players[b], games, board, (*seed, place[a], place[b]), **options)
        for a, b in pairs
    }


def play_matches(
    matches: Mapping[Pairing, Match],
    workers: Workers,
    progress: Progress = quietly,
    saved: SavedTournament | None = None,
    sprt: Sprt | None = None,
) -> dict[Pairing, MatchResult]:
    """Play the matches, less the games that `saved` has. `sprt` may end a lone match early."""

    def schedule() -> Iterator[tuple[Pairing, Match, int]]:
        return ((key, match, first) for key, match in matches.items() for first in match.blocks())

    def blocks() -> Iterator[tuple[Block, bool]]:
        """Every block in order, and whether it is new."""
        restored = 0
        for key, match, first in schedule():
            if saved is None or (block := saved.next_block(key, match, first)) is None:
                break
            restored += 1
            yield block, False
        tasks = (partial(match.play, first) for _, match, first in schedule())
        yield from ((block, True) for block in workers.map(islice(tasks, restored, None)))

    results: dict[Pairing, MatchResult] = {}
    played, total = 0, sum(match.games for match in matches.values())
    for (key, match, first), (block, new) in zip(schedule(), blocks(), strict=True):
        if first == 0:
            tally = Tally(match.board)
            results[key] = tally.result
        if sprt:
            block = block.head(sprt.weigh(block.margins(match.board)))
        if saved and new:
            saved.append(key, match, block)
        tally.add(block)
        played += len(block)
        progress(f"LLR {sprt.llr:+.2f}" if sprt else f"{key[0]} against {key[1]}", played / total)
        if sprt and sprt.verdict != UNDECIDED:
            break
    return results


def pairs_to_json(results: Results) -> list[Document]:
    return [{"a": a, "b": b} | result.to_json() for (a, b), result in results.items()]


def summarise(results: Results, players: Mapping[str, Agent]) -> Document:
    """The matches and the ratings. Hard, if it plays, anchors those."""
    anchor = next((name for name, agent in players.items() if agent is SCRIPTED["hard"]), None)
    ratings, first_move = fit_ratings(results, {} if anchor is None else {anchor: ANCHOR_ELO})
    return {
        "pairs": pairs_to_json(results),
        "ratings": [{"name": name} | ratings[name].to_json() for name in players],
        "anchor": anchor,
        "first_move": first_move.to_json(),
        "groups": connected_groups(results),
    }


def warnings_about(results: Results) -> list[str]:
    """What a reader of the figures must know."""
    found = []
    for (a, b), result in results.items():
        for name, count, reason in zip((a, b), result.forfeits, result.reasons, strict=True):
            if count:
                found.append(
                    f"{name} forfeited {count:,} of {result.games:,} games against "
                    f"{b if name == a else a}; in the first it {reason}"
                )
        if result.distinct < _FEW_DISTINCT and result.games >= _TOO_FEW_TO_TELL:
            found.append(
                f"the games of {a} against {b} are nearly all the same ({result.distinct:.0%} "
                "distinct), so they show little; random openings would vary them"
            )
    if len(groups := connected_groups(results)) > 1:
        listed = " | ".join(", ".join(group) for group in groups)
        found.append(
            "the pool is not connected: one side took every point between these groups, so the "
            f"true gaps may be any larger than the ratings show: {listed}"
        )
    return found

"""Playing many matches at once."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, islice, product
from typing import Any, TypeVar

from doublecross.arena.matches.blocks import Block, Match
from doublecross.arena.matches.match import Tally
from doublecross.arena.matches.saved import SavedTournament
from doublecross.arena.stats.results import MatchResult
from doublecross.arena.stats.sprt import UNDECIDED, Sprt
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent, Board, DoublecrossError
from doublecross.parallel.workers import Workers

Pairing = TypeVar("Pairing", bound=tuple[Hashable, Hashable])

_FEWEST_TO_STOP = 8  # so many forfeits stop a match, and so does forfeiting every game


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
    watch: Callable[[Pairing, Match, int, Block], None] | None = None,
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

    if saved and saved.has_forfeits():
        _mend(saved, schedule, workers, progress)
    results: dict[Pairing, MatchResult] = {}
    played, total = 0, sum(match.games for match in matches.values())
    for (key, match, first), (block, new) in zip(schedule(), blocks(), strict=True):
        if first == 0:
            tally = Tally(match.board)
            results[key] = tally.result
        if sprt:
            block = block.head(sprt.weigh(block.margins(match.board), block.forfeits))
        tally.add(block)
        if watch:
            watch(key, match, first, block)
        if saved and new:
            saved.append(key, match, block)
        refuse_broken(key, tally.result)
        played += len(block)
        progress(f"LLR {sprt.llr:+.2f}" if sprt else f"{key[0]} against {key[1]}", played / total)
        if sprt and sprt.verdict != UNDECIDED:
            break
    if saved and saved.restored > played:  # replayed games can decide a test sooner
        saved.keep(played)
    return results


def refuse_broken(names: Sequence[object], result: MatchResult) -> None:
    for name, count, reason in zip(names, result.forfeits, result.reasons, strict=True):
        if count == result.games or count >= max(_FEWEST_TO_STOP, result.games / 2):
            raise DoublecrossError(
                f"{name} keeps failing, so there is no result: it forfeited {count:,} of "
                f"{result.games:,} games, and in the first it {reason}"
            )


def _mend(
    saved: SavedTournament,
    schedule: Callable[[], Iterator[tuple[Pairing, Match, int]]],
    workers: Workers,
    progress: Progress,
) -> None:
    """Play again each saved block that has a forfeit: its player may have been repaired."""
    tasks = [
        partial(m.play, first) for _, m, first, block in saved.blocks(schedule()) if block.forfeits
    ]
    fresh = enumerate(workers.map(iter(tasks)), 1)

    def replayed() -> Iterator[tuple[Pairing, Match, Block]]:
        for key, match, _, block in saved.blocks(schedule()):
            if block.forfeits:
                done, block = next(fresh)
                progress("playing the forfeited games again", done / len(tasks))
            yield key, match, block

    saved.rewrite(replayed())

"""Where a level misses its target, going by the published figures, and what to do about it."""

import logging
from collections.abc import Iterator, Set
from dataclasses import asdict, dataclass, replace
from itertools import pairwise

from doublecross.arena.exam.skills import free_box_misses
from doublecross.arena.games.habits import ALL_HABITS, BLUNDERS_THREE
from doublecross.arena.ladder.config import EVEN, PEOPLE, LadderConfig, model_of
from doublecross.arena.ladder.directory import Ladder, Level
from doublecross.arena.ladder.limits import COMPETENT, habit_limits
from doublecross.arena.ladder.panel import panel
from doublecross.arena.stats.intervals import Z95, lead_in_errors
from doublecross.core.rules import SEATS
from doublecross.env import FailedError

Z_ONE_SEAT = 2.576  # 99%: there are many of these comparisons, and most are near 0% or 100%
_DENSER = "train with checkpoint_growth=1.05, or add another run, so there is more to choose from"
_CURRICULUM = "run doublecross pipeline, whose curriculum trains the lower levels on purpose"
_EXACT_LINES = 24  # on a board with no more, the panel has an exact player
_NEARLY_EXACT = 0.4  # against it

_KEPT = "missed its target before"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Miss:
    problem: str
    advice: str


def judge(ladder: Ladder) -> Ladder:
    """The same ladder, with each level's `misses` and `target_met` worked out afresh."""
    levels = []
    for index, level in enumerate(ladder.levels):
        found = [*_aim(ladder, index), *_play(ladder, level), *_habits(ladder, level)]
        if index:
            found += [*_step(ladder, ladder.levels[index - 1], level), *_order(ladder, index)]
        levels.append(replace(level, misses=list(map(asdict, found)), target_met=not found))
    return replace(ladder, levels=levels)


def keep_marks(old: Ladder, new: Ladder, games: int) -> Ladder:
    """`new`, with every mark of `old` that its new games, so many a pair, have no right to clear.

    Clearing one takes a change to a bot that it concerns, and games enough to show the effect.
    """
    pairs = list(zip(old.levels, new.levels, strict=True))
    changed = {now.name for was, now in pairs if was.fingerprint != now.fingerprint}
    enough, levels = min(old.usual_games, LadderConfig.rating_games), []
    for index, (was, now) in enumerate(pairs):
        concerned = {each.name for each in new.levels[max(index - 1, 0) : index + 2]}
        concerned |= {word for miss in was.misses for word in miss["problem"].split()}
        if now.target_met and not was.target_met and (games < enough or not changed & concerned):
            earlier = [miss for miss in was.misses if miss["problem"] != _KEPT]
            kept = Miss(_KEPT, f"retune it on {enough} games or more")
            now = replace(now, target_met=False, misses=[*earlier, asdict(kept)])
        levels.append(now)
    return replace(new, levels=levels)


def has_kept_mark(level: Level) -> bool:
    return not level.target_met and any(miss["problem"] == _KEPT for miss in level.misses)


def own_up(ladder: Ladder, strict: bool, consequence: str = "") -> None:
    """Log each miss. If `strict`, any is a `FailedError`."""
    for level in ladder.levels:
        for miss in level.misses:
            _log.info("Missed: %s %s. To mend it, %s.", level.name, miss["problem"], miss["advice"])
    if strict and (missed := [level.name for level in ladder.levels if not level.target_met]):
        raise FailedError(f"off target in strict mode{consequence}: {', '.join(missed)}")


def disorder(ladder: Ladder, beside: Set[str] | None = None) -> str:
    """If the levels do not rise, where they first fail to and what to do; otherwise nothing.

    Given `beside`, only the steps to and from those levels count.
    """
    for below, level in pairwise(ladder.levels):
        if beside is not None and beside.isdisjoint((below.name, level.name)):
            continue
        if (score := ladder.score(level.name, below.name)) <= 0.5 or level.elo <= below.elo:
            ratings = f"is rated {level.elo:.0f} to its {below.elo:.0f}"
            advice = _for_more_room(ladder)
            if (
                not _is_cramped(ladder)
                and ladder.score(ladder.levels[0].name, "Medium") > COMPETENT
            ):
                advice = _CURRICULUM
            return f"{level.name} scores {score:.0%} against {below.name}, and {ratings}; {advice}"
    return ""


def limits_of(ladder: Ladder, level: Level) -> dict[str, float]:
    scores = ladder.score(level.name, "Medium"), ladder.score(level.name, "Hard")
    return habit_limits(ladder.criteria, ladder.targets, level.name, *scores)


def _is_cramped(ladder: Ladder) -> bool:
    """Whether the top is so near exact play that no training can raise it."""
    top = ladder.score(ladder.levels[-1].name, f"perfect@{_EXACT_LINES}")
    return ladder.board.num_lines <= _EXACT_LINES and top >= _NEARLY_EXACT


def _for_more_room(ladder: Ladder) -> str:
    if _is_cramped(ladder):
        return (
            f"give fewer ladder.names or a larger board, because {ladder.board} is too small for "
            f"{len(ladder.levels)} such levels"
        )
    return "train for longer, to raise the top of the ladder, or give fewer ladder.names"


def _aim(ladder: Ladder, index: int) -> Iterator[Miss]:
    level, tolerance = ladder.levels[index], ladder.criteria.tolerance
    retune = f"retune {level.name} on more games, or {_DENSER}"
    if model := model_of(level.target):
        score = ladder.score(level.name, model)
        if round(abs(score - 0.5), 9) > tolerance:
            longer = f"train for longer, so that the levels above it have room; or {retune}"
            yield Miss(f"scores {score:.1%} against {model}", longer if score < 0.5 else retune)
    elif level.target == EVEN:
        below, above = ladder.levels[index - 1].name, ladder.levels[index + 1].name
        own, following = ladder.score(level.name, below), ladder.score(above, level.name)
        if round(abs(own - following) / 2, 9) > tolerance:
            yield Miss(f"has a step of {own:.0%} below it and one of {following:.0%} above", retune)


def _step(ladder: Ladder, below: Level, level: Level) -> Iterator[Miss]:
    score = ladder.score(level.name, below.name)
    wider = _for_more_room(ladder)
    if score < ladder.criteria.min_step:
        yield Miss(f"scores only {score:.1%} against {below.name}", wider)
    elif level.elo <= below.elo:
        yield Miss(f"is rated no higher than {below.name}", wider)
    if score > ladder.criteria.max_step:
        advice = "retune the two on more games, or use more levels or the preset of equal steps"
        yield Miss(f"scores as much as {score:.1%} against {below.name}", advice)


def _order(ladder: Ladder, index: int) -> Iterator[Miss]:
    level = ladder.levels[index]
    for member in panel(ladder.criteria):
        for lower in reversed(ladder.levels[:index]):
            if (easier := _easier(ladder, member, lower, level)) is not None:
                advice = f"retune {level.name} or {lower.name}; if that does not help, {_DENSER}"
                yield Miss(f"is easier for {member} than {lower.name} is{easier}", advice)
                break


def _easier(ladder: Ladder, member: str, lower: Level, upper: Level) -> str | None:
    """The evidence, if the member does significantly better against the higher level."""
    low, high = ladder.pairs[lower.name, member], ladder.pairs[upper.name, member]
    tests = [("", low, high, Z95)]
    for seat in SEATS:
        tests.append((f" as {seat.title()}", low["seats"][seat], high["seats"][seat], Z_ONE_SEAT))
    for where, low, high, limit in tests:
        if lead_in_errors(low["score"], low["games"], high["score"], high["games"]) > limit:
            return f": it scores {high['score']:.1%}{where}, against {low['score']:.1%}"
    return None


def _play(ladder: Ladder, level: Level) -> Iterator[Miss]:
    missed, competent = (
        free_box_misses(level.skills),
        ladder.score(level.name, "Medium") >= COMPETENT,
    )
    if competent and level.target != PEOPLE and missed > ladder.criteria.max_free_box_misses:
        yield Miss(f"passes over {missed:.1%} of free boxes", _DENSER)
    distinct = ladder.pairs[level.name, "Predictable"]["distinct"]
    if distinct < ladder.criteria.min_distinct:
        advice = "give it a higher temperature; on a tiny board, lower ladder.min_distinct"
        yield Miss(f"plays only {distinct:.0%} distinct games against a fixed opponent", advice)


def _habits(ladder: Ladder, level: Level) -> Iterator[Miss]:
    for habit, limit in limits_of(ladder, level).items():
        if (share := level.habits.get(habit, 1)) > limit:
            does = ALL_HABITS[habit].does
            advice = f"{_CURRICULUM}; if it did, raise curriculum.games"
            if habit in ("declines_capture", BLUNDERS_THREE):
                advice = "train it on for a few seconds, with init and a higher teacher.basics"
            yield Miss(f"{does} in {share:.1%} of games, where {limit:.1%} is allowed", advice)

"""A ladder, and a check of one, for people."""

from itertools import pairwise, product

from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.arena.games.habits import ALL_HABITS
from doublecross.arena.ladder.check import Check
from doublecross.arena.ladder.config import EVEN, PEOPLE, model_of
from doublecross.arena.ladder.directory import SHIPPED_ORIGIN, Ladder, Level
from doublecross.scripts.output.tables import elo, print_table, show

_HABIT_FIGURES = "limit", "published", "share"


def print_ladder(ladder: Ladder, changes: dict[str, str] | None = None) -> None:
    """Print the levels, with their scores in the round robin that rated them."""
    yardsticks, rows, below = [SCRIPTED[name].name for name in YARDSTICKS], [], None
    for level in ladder.levels:
        name, target = level.name, level.target
        against = [f"{ladder.score(name, b):.0%}" if b else "" for b in (below, *yardsticks)]
        goal = f"like {model}" if (model := model_of(target)) else target
        goal += (" step" if target == EVEN else "") + _verdict(ladder, level)
        rows.append([level.level, name, elo(vars(level)), *against, goal])
        rows[-1] += [changes[name]] if changes else []
        below = name
    print(f"Scores on {_games(ladder, changes or {})}, on {ladder.board}. Elo has Hard at 1500.")
    headings = ["Level", "Name", "Elo (95%)", "Below", *yardsticks, "Target"]
    print_table([*headings, "Bot"] if changes else headings, rows, left={1, 7, 8})
    origins = {lv.name: str(lv.source.get("origin", lv.source["run"])) for lv in ladder.levels}
    if PEOPLE in ladder.targets.values() or any(SHIPPED_ORIGIN in o for o in origins.values()):
        print()
        for name, origin in origins.items():
            show(f"{name} came from {origin}.")


def print_ladders(ladders: list[Ladder]) -> None:
    """One ladder in full; or for several boards, one table of them all."""
    if len(ladders) == 1:
        print_ladder(ladders[0])
        return
    rows = [[level.level, level.name] for level in ladders[0].levels]
    for ladder in ladders:
        for row, level, below in zip(rows, ladder.levels, [None, *ladder.levels], strict=False):
            step = f" ({ladder.score(level.name, below.name):.0%})" if below else ""
            row.append(f"{level.elo:.0f}{step}{_verdict(ladder, level)}")
    print("Elo on each board, with Hard at 1500, and the score against the level below.")
    headings = ["Level", "Name", *(str(ladder.board) for ladder in ladders)]
    print_table(headings, rows, left=set(range(1, len(headings))))
    if any(SHIPPED_ORIGIN in lv.source["origin"] for each in ladders for lv in each.levels):
        print(f"\nSome levels came from {SHIPPED_ORIGIN}; each board's report says which.")


def _verdict(ladder: Ladder, level: Level) -> str:
    if not level.target_met:
        return ": MISSED"
    return ": too few games" if any(doubt["level"] == level.name for doubt in ladder.doubts) else ""


def _games(ladder: Ladder, changes: dict[str, str]) -> str:
    """How many games are behind the table. Two bots that are unchanged keep their earlier ones."""
    names, yardsticks = [lv.name for lv in ladder.levels], [SCRIPTED[n].name for n in YARDSTICKS]
    counts: dict[bool, set[int]] = {True: set(), False: set()}
    for a, b in (*pairwise(names), *product(names, yardsticks)):
        pair = ladder.pairs.get((a, b)) or ladder.pairs[b, a]
        counts["changed" in (changes.get(a), changes.get(b))].add(pair["games"])
    new, kept = (
        " to ".join(f"{n:,}" for n in sorted({min(each), max(each)})) if each else ""
        for each in counts.values()
    )
    if new and kept and new != kept:
        return f"{new} fresh games for each pair with a changed bot, and {kept} for the others"
    return f"{new or kept} fresh games a pair"


def print_check(check: Check) -> None:
    if check.pairs:
        rows = [
            [pair["a"], pair["b"], f"{pair['published']:.1%}", f"{pair['score']:.1%}"]
            for pair in check.pairs
        ]
        now = f"On {check.pairs[0]['games']:,} new games"
        print_table(["Level", "Opponent", "Published", now], rows, left={0, 1})
        print()
        rows = []
        for each in check.habits:
            habit = ALL_HABITS[each["habit"]]
            figures = (_percent(each[key]) for key in _HABIT_FIGURES)
            rows.append([each["name"], habit.title, habit.opponent, *figures])
        headings = ["Level", "Habit", "Opponent", "Limit", "Published", now]
        print_table(headings, rows, left={0, 1, 2})
        print()
    for name, faults in check.faults.items():
        show(f"{name}: " + ("CHANGED: " + "; ".join(faults) if faults else "as rated"))


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"

"""Making a ladder by a plan: choose its levels, rate them, set its dial, and write it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.measure import measure
from doublecross.arena.ladder.choice.people import place_people
from doublecross.arena.ladder.choice.pool import Candidate, Picks
from doublecross.arena.ladder.choice.tune import pick_levels
from doublecross.arena.ladder.config import EVEN, GIVEN, PEOPLE, LadderConfig
from doublecross.arena.ladder.dial import with_dial
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.games.references import opponents
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.rating import rate, unrated
from doublecross.arena.ladder.report.page import REPORT, render_report
from doublecross.arena.ladder.verdicts import keep_old_misses, report_misses, require_rising
from doublecross.env import Board
from doublecross.storage import Document, write_atomically

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What one ladder is made from.

    Attributes:
        kept: The levels that are settled. The others are chosen among the `candidates`.
        present: Bots that stay in their levels if they can.
        old: A ladder on this board, whose dial is kept between the bots that stay.
        keeps_figures: Whether those bots also keep their ratings and their games in `old`.
        remedy: The advice for any miss, where that for a new ladder would not fit.
    """

    config: LadderConfig
    candidates: Sequence[Candidate]
    kept: Picks
    present: Picks = field(default_factory=dict)
    imitations: Sequence[Candidate] = ()
    old: Ladder | None = None
    keeps_figures: bool = False
    remedy: str = ""


def make_ladder(context: Context, plan: Plan, board: Board, out: Path) -> Ladder:
    config, picks, curve = _choose(context, plan, board)
    empty = unrated(out, board, context.seed)
    old = plan.old or empty
    before = old if plan.keeps_figures else empty
    ladder, files = rate(context, config, before, picks, plan.remedy)
    if plan.keeps_figures:
        ladder = keep_old_misses(old, ladder, config.rating_games)
    require_rising(ladder, picks.keys() - (plan.kept if plan.keeps_figures else ()))
    report_misses(ladder, config.strict, ", so nothing was written")

    drawn = {point["run"] for point in old.survey}
    curve = [*old.survey, *(point for point in curve if point["run"] not in drawn)]
    ladder = replace(ladder, directory=out, survey=curve)
    ladder = with_dial(context, ladder, [p.agent for p in picks.values()], config.rating_games, old)
    report = render_report(ladder)
    ladder.save(files)
    for name, data in report.items():
        write_atomically(out / name, data)
    _log.info("Wrote the ladder to %s; its report is %s", out, out / REPORT)
    return ladder


def train_on(board: Board) -> str:
    """The remedy for bots that never learnt this board."""
    return f"train for this board, with doublecross pipeline board={board}"


def _choose(
    context: Context, plan: Plan, board: Board
) -> tuple[LadderConfig, Picks, list[Document]]:
    """The targets as they have turned out, the bots, and the learning curve that was seen."""
    config, targets = plan.config, plan.config.levels()
    if len(plan.kept) == len(targets):
        return config, plan.kept, []
    evidence = Evidence(context, board, opponents(targets, config.criteria))
    ranked, curve = measure(evidence, config, plan.candidates)
    picks = pick_levels(evidence, config, ranked, plan.kept, plan.present)
    if people := place_people(evidence, config, picks, plan.imitations):
        config = config.retargeted(dict.fromkeys(people, PEOPLE))
        fixed = {name: picks[name] for name, target in targets.items() if target != EVEN}
        picks = pick_levels(evidence, config, ranked, fixed | people, {})
    ousted = [n for n, bot in plan.present.items() if bot != picks[n] and targets[n] == PEOPLE]
    return config.retargeted(dict.fromkeys(ousted, GIVEN)), picks, curve

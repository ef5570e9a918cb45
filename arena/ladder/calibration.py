"""From training runs, or an old ladder, to a rated one: choose the levels, then rate them."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.ladder.config import EVEN, GIVEN, PEOPLE, STRONGEST, LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder, Level
from doublecross.arena.ladder.guests import Guests
from doublecross.arena.ladder.lower import lower_levels
from doublecross.arena.ladder.rating import Draft, Rater, unrated
from doublecross.arena.ladder.selection.candidates import (
    Candidate,
    load_candidates,
    load_imitations,
)
from doublecross.arena.ladder.selection.levels import Selection
from doublecross.arena.ladder.selection.people import place_imitations
from doublecross.arena.ladder.selection.survey import mean_margin, survey
from doublecross.arena.ladder.selection.trials import Trials
from doublecross.arena.ladder.verdicts import disorder, keep_marks
from doublecross.arena.matches.workers import Workers
from doublecross.core.progress import Progress, quietly
from doublecross.env import Board, DoublecrossError, FailedError
from doublecross.storage import Document

_SELECTION_STREAM, _REHEARSAL_STREAM, _SECOND_RATING_STREAM = 201, 206, 207
_MOST_PRACTICE = 1500

_log = logging.getLogger(__name__)

Picks = dict[str, Candidate]


@dataclass(frozen=True)
class Calibration:
    config: LadderConfig
    seed: int
    workers: Workers
    progress: Progress = quietly
    guests: Guests = field(default_factory=Guests)

    def build(self, runs: Sequence[Path], out: Path) -> Draft:
        """A new ladder, from the runs' checkpoints."""
        LADDER.check_destination(out)
        if unchosen := {GIVEN, PEOPLE}.intersection(self.config.levels().values()):
            raise DoublecrossError(
                f"a new ladder cannot choose a level whose target is {min(unchosen)}"
            )
        candidates, imitations, kept = load_candidates(runs), load_imitations(runs), {}
        if old := lower_levels(self.config, board := candidates[0].board):
            kept = {level.name: _kept(old, level) for level in old.levels}
        if imitations:  # the even steps beside one are chosen again
            candidates += [each for bot in kept.values() for each in bot.sweep()]
        return self._rising(board, candidates, kept, out, imitations, old)

    def revise(
        self,
        old: Ladder,
        out: Path,
        replaced: Mapping[str, Candidate],
        retuned: Collection[str],
        runs: Sequence[Path],
        board: Board | None,
    ) -> Draft:
        """`old`, with some levels given new bots and others chosen again. The rest are untouched.

        A level is retuned among the checkpoints of `runs` and the ladder's own networks. With a
        `board`, every level is rated afresh there, and those that would miss are retuned too.
        """
        LADDER.check_destination(out)
        bots = {
            level.name: replaced.get(level.name) or Candidate(old.agent(level), level.source["run"])
            for level in old.levels
        }
        offered = load_candidates(runs, board or old.board)
        candidates = [*offered, *(each for bot in bots.values() for each in bot.sweep())]
        picks = {name: bot for name, bot in bots.items() if name not in retuned}
        for name, bot in replaced.items():
            if twins := [other for other in picks if other != name and picks[other] == bot]:
                raise DoublecrossError(f"{name} and {twins[0]} would be the same bot")
        if board:
            astray = self._astray(board, bots, out) - replaced.keys()
            kept = {name: bot for name, bot in picks.items() if name not in astray}
            config = self.config.to_choose(bots.keys() - kept.keys())
            draft = replace(self, config=config)._rising(board, candidates, kept, out)
            curve = old.survey if board == old.board else draft.ladder.survey
            return replace(draft, ladder=replace(draft.ladder, survey=curve))
        curve = old.survey
        if retuned:
            picks, surveyed, _ = self._choose(old.board, candidates, picks)
            new_runs = {each.run for each in offered} - {point["run"] for point in curve}
            curve = [*curve, *(point for point in surveyed if point["run"] in new_runs)]
        draft = self._rater.rate(replace(old, survey=curve), picks, out)
        _require_rising(draft.ladder, beside=set(retuned))
        draft = replace(draft, ladder=keep_marks(old, draft.ladder, self.config.rating_games))
        return self._rater.with_dial(draft, picks, old)

    @property
    def _rater(self) -> Rater:
        return Rater(self.config, self.seed, self.workers, self.progress, guests=self.guests)

    def _rising(
        self,
        board: Board,
        candidates: Sequence[Candidate],
        kept: Picks,
        out: Path,
        imitations: Sequence[Candidate] = (),
        old: Ladder | None = None,
    ) -> Draft:
        """Choose and rate a whole ladder, whose levels must come out in order."""

        def attempt(rater: Rater) -> tuple[Draft, Picks]:
            chooser = replace(self, config=rater.config)
            picks, curve, people = chooser._choose(board, candidates, kept, imitations)
            rater = replace(rater, config=rater.config.retargeted(dict.fromkeys(people, PEOPLE)))
            return rater.rate(unrated(out, board, self.seed, curve), picks, out), picks

        rater, usual = self._rater, self.config.at_least_usual()
        draft, picks = attempt(rater)
        if disorder(draft.ladder) and usual != self.config:
            _log.info("On so few games the levels do not rise, so they are chosen again on more.")
            rater = replace(rater, config=usual, stream=_SECOND_RATING_STREAM)
            draft, picks = attempt(rater)
        _require_rising(draft.ladder)
        return rater.with_dial(draft, picks, old or draft.ladder)

    def _astray(self, board: Board, bots: Picks, out: Path) -> set[str]:
        """The levels to retune for a board, by games that are not published."""
        rater = replace(self._rater, stream=_REHEARSAL_STREAM)
        levels = rater.rate(unrated(out, board, self.seed, []), bots, out).ladder.levels
        astray = set()
        for index, level in enumerate(levels):
            if not level.target_met:
                # Its miss may be a neighbour's doing, and its own change moves theirs.
                near = levels[max(index - 1, 0) : index + 2]
                astray |= {each.name for each in near if each.target == EVEN}
                astray |= {level.name} if level.target != STRONGEST else set()
        return astray

    def _choose(
        self,
        board: Board,
        candidates: Sequence[Candidate],
        kept: Picks,
        imitations: Sequence[Candidate] = (),
    ) -> tuple[Picks, list[Document], Picks]:
        """The bots, the learning curve that the survey saw, and which of them are imitations."""
        config = self.config
        if len(kept) == len(config.names):
            return kept, [], {}
        practice = SkillTest.practice(board, min(config.tuning_games, _MOST_PRACTICE), self.seed)
        seed = self.seed, _SELECTION_STREAM
        trials = Trials(board, practice, seed, self.workers, self.guests.agents)
        margins = survey(trials, candidates, config.survey_games, self.progress)
        curve = [
            {"run": each.run, "step": each.step, "margin": round(mean_margin(trials, each), 2)}
            for each in dict.fromkeys(candidates)
            if not each.swept
        ]
        picks = Selection(trials, margins, config, kept, self.progress).choose()
        people = place_imitations(trials, picks, imitations, config) if imitations else {}
        if people:
            fixed = {name: picks[name] for name, aim in config.levels().items() if aim != EVEN}
            config = config.retargeted(dict.fromkeys(people, PEOPLE))
            picks = Selection(trials, margins, config, fixed | people, self.progress).choose()
        return picks, curve, people


def _kept(old: Ladder, level: Level) -> Candidate:
    """If it took more games to rate there, it will again."""
    games = max(pair["games"] for names, pair in old.pairs.items() if level.name in names)
    return Candidate(old.agent(level), level.source["run"], is_close=games > old.usual_games)


def _require_rising(ladder: Ladder, beside: set[str] | None = None) -> None:
    if fault := disorder(ladder, beside):
        raise FailedError(f"the levels do not rise, so no ladder was written: {fault}")

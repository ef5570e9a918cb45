"""From training runs to a rated ladder: choose the levels, then rate them on fresh games."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.ladder.config import Criteria, LadderConfig
from doublecross.arena.ladder.directory import LADDER, Ladder, Level
from doublecross.arena.ladder.selection.candidates import SHARP, Candidate, load_candidates
from doublecross.arena.ladder.selection.levels import Selection
from doublecross.arena.ladder.selection.survey import mean_margin, survey
from doublecross.arena.ladder.selection.trials import Trials
from doublecross.arena.ladder.verdicts import judge
from doublecross.arena.ladder.verification import (
    measure_skills,
    panel_pairings,
    play_pairings,
    rated_pairings,
)
from doublecross.arena.matches.standings import pairs_to_json
from doublecross.arena.matches.workers import Workers
from doublecross.arena.progress import Progress, quietly
from doublecross.arena.stats.ratings import ANCHOR_ELO, fit_ratings
from doublecross.env import Board, DoublecrossError
from doublecross.storage import Document, hashed_name

_SELECTION_STREAM, _RATING_STREAM = 201, 202
_MOST_PRACTICE = 1500


@dataclass(frozen=True)
class Draft:
    """A rated ladder that is not yet written, and its weights files."""

    ladder: Ladder
    files: dict[str, bytes]


@dataclass(frozen=True)
class Calibration:
    config: LadderConfig
    seed: int
    workers: Workers
    progress: Progress = quietly

    def build(self, runs: Sequence[Path], out: Path) -> Draft:
        """A new ladder, from the runs' checkpoints."""
        LADDER.check_destination(out)
        candidates = load_candidates(runs)
        board = candidates[0].agent.weights.board
        picks, curve = self._choose(board, candidates, {})
        empty = {"seed": self.seed, "pairs": [], "ratings": [], "anchor": "Hard"}
        return self._rate(Ladder(out, board, [], empty, survey=curve), picks, out)

    def revise(
        self,
        old: Ladder,
        out: Path,
        replaced: Mapping[str, Candidate],
        retuned: Collection[str],
        runs: Sequence[Path],
    ) -> Draft:
        """`old`, with some levels given new bots and others chosen again. The rest are untouched.

        A level is retuned among the checkpoints of `runs` and the ladder's own networks.
        """
        LADDER.check_destination(out)
        bots = {
            level.name: replaced.get(level.name) or Candidate(old.agent(level), level.source["run"])
            for level in old.levels
        }
        own, offered = [bot.at(SHARP) for bot in bots.values()], load_candidates(runs, old.board)
        picks = {name: bot for name, bot in bots.items() if name not in retuned}
        for name, bot in replaced.items():
            if twins := [other for other in picks if other != name and picks[other] == bot]:
                raise DoublecrossError(f"{name} and {twins[0]} would be the same bot")
        curve = old.survey
        if retuned:
            picks, surveyed = self._choose(old.board, [*offered, *own], picks)
            new_runs = {each.run for each in offered} - {point["run"] for point in curve}
            curve = [*curve, *(point for point in surveyed if point["run"] in new_runs)]
        return self._rate(replace(old, survey=curve), picks, out)

    def _choose(
        self, board: Board, candidates: Sequence[Candidate], kept: Mapping[str, Candidate]
    ) -> tuple[dict[str, Candidate], list[Document]]:
        """The bots, and the learning curve that the survey saw."""
        config = self.config
        practice = SkillTest.practice(board, min(config.tuning_games, _MOST_PRACTICE), self.seed)
        trials = Trials(board, practice, (self.seed, _SELECTION_STREAM), self.workers)
        margins = survey(trials, candidates, config.survey_games, self.progress)
        curve = [
            {"run": each.run, "step": each.step, "margin": round(mean_margin(trials, each), 2)}
            for each in dict.fromkeys(candidates)
        ]
        return Selection(trials, margins, config, kept, self.progress).choose(), curve

    def _rate(self, old: Ladder, picks: Mapping[str, Candidate], out: Path) -> Draft:
        """A level whose bot `old` has keeps its file and its rating. The others get new ones."""
        same = {lv.name: lv for lv in old.levels if lv.fingerprint == picks[lv.name].fingerprint}
        round_robin, panel = self._play(old, picks, picks.keys() - same.keys())
        ratings = {each["name"]: each for each in round_robin["ratings"]}
        bots = {name: pick.agent for name, pick in picks.items()}
        skills, levels, files = measure_skills(bots, old.board, self.workers), [], {}
        for number, (name, target) in enumerate(self.config.levels().items(), start=1):
            if level := same.get(name):
                data = (old.directory / level.file).read_bytes()
            else:
                pick = picks[name]
                data = pick.agent.weights.to_bytes()
                level = Level(
                    level=number,
                    name=name,
                    file=hashed_name(name, data, ".safetensors"),
                    temperature=pick.agent.temperature,
                    fingerprint=pick.fingerprint,
                    source={"run": pick.run, "step": pick.step},
                    elo=ratings[name]["elo"],
                    interval=ratings[name]["interval"],
                    target=target,
                    target_met=False,
                )
            files[level.file] = data
            levels.append(replace(level, skills=level.skills or skills[name]))
        criteria = Criteria(**{f.name: getattr(self.config, f.name) for f in fields(Criteria)})
        ladder = Ladder(out, old.board, levels, round_robin, panel, old.survey, criteria)
        return Draft(judge(ladder), files)

    def _play(
        self, old: Ladder, picks: Mapping[str, Candidate], changed: Set[str]
    ) -> tuple[Document, list[Document]]:
        """The round robin and the panel: `old`'s, with the games that it lacks for these bots."""
        targets, bots = self.config.levels(), {name: pick.agent for name, pick in picks.items()}
        pairs = {k: p for k, p in old.pairs.items() if "seats" in p and changed.isdisjoint(k)}
        rated, panel = rated_pairings(targets), panel_pairings(targets)
        wanted = [pairing for pairing in (*rated, *panel) if pairing not in pairs]
        seed, games = (self.seed, _RATING_STREAM), self.config.rating_games
        results = play_pairings(bots, wanted, old.board, games, seed, self.workers, self.progress)
        pairs |= zip(results, pairs_to_json(results), strict=True)

        ratings = {each["name"]: each for each in old.round_robin["ratings"]}
        if changed:
            fixed = {name: each["elo"] for name, each in ratings.items() if name not in changed}
            fresh = {pairing: results[pairing] for pairing in rated if pairing in results}
            for name, rating in fit_ratings(fresh, fixed or {"Hard": ANCHOR_ELO})[0].items():
                if name not in fixed:
                    ratings[name] = {"name": name} | rating.to_json()
        round_robin = old.round_robin | {
            "board": asdict(old.board),
            "fingerprints": {name: pick.fingerprint for name, pick in picks.items()},
            "pairs": [pairs[pairing] for pairing in rated],
            "ratings": list(ratings.values()),
        }
        if old.levels and changed:
            revision = {"levels": sorted(changed), "seed": self.seed}
            round_robin["revisions"] = [*round_robin.get("revisions", []), revision]
        return round_robin, [pairs[pairing] for pairing in panel]

"""Rating chosen bots on fresh games, and setting the dial between them."""

from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from doublecross.agents.network.bot_files import Bot, pack_bot
from doublecross.arena.games.habits import BLUNDERS_THREE
from doublecross.arena.ladder import dial
from doublecross.arena.ladder.config import CLOSE_GAMES, LadderConfig, model_of
from doublecross.arena.ladder.directory import Ladder, Level
from doublecross.arena.ladder.guests import Guests
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.verdicts import judge, limits_of
from doublecross.arena.ladder.verification import (
    judge_of,
    measure_habits,
    measure_skills,
    panel_pairings,
    play_pairings,
    rated_pairings,
)
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.matches.standings import pairs_to_json
from doublecross.arena.matches.workers import Workers
from doublecross.arena.stats.ratings import ANCHOR_ELO, Rating, fit_ratings
from doublecross.arena.stats.results import MatchResult
from doublecross.core.progress import Progress
from doublecross.env import Board
from doublecross.storage import Document, hashed_name

RATING_STREAM = 202
ANCHOR = {"Hard": ANCHOR_ELO}


@dataclass(frozen=True)
class Draft:
    """A rated ladder that is not yet written, and its weights files."""

    ladder: Ladder
    files: dict[str, bytes]


def unrated(out: Path, board: Board, seed: int, survey: list[Document]) -> Ladder:
    """A ladder with no levels and no games yet."""
    empty = {"seed": seed, "pairs": [], "ratings": [], "anchor": "Hard"}
    return Ladder(out, board, [], empty, [], survey)


def new_level(
    number: int, name: str, pick: Candidate, rating: Document, target: str
) -> tuple[Level, bytes]:
    """A level that is not yet judged, and its file."""
    data = pack_bot(pick.agent)
    level = Level(
        level=number,
        name=name,
        file=hashed_name(name, data, ".safetensors"),
        temperature=pick.temperature,
        fingerprint=pick.fingerprint,
        source={"run": pick.run, "step": pick.step, "origin": pick.origin},
        elo=rating["elo"],
        interval=rating["interval"],
        target=target,
        target_met=False,
        misses=[],
        skills={},
    )
    return level, data


@dataclass(frozen=True)
class Rater:
    config: LadderConfig
    seed: int
    workers: Workers
    progress: Progress
    stream: int = RATING_STREAM
    guests: Guests = field(default_factory=Guests)

    def rate(self, old: Ladder, picks: Mapping[str, Candidate], out: Path) -> Draft:
        """A level whose bot `old` has keeps its file and its figures. The others get new ones."""
        same = {lv.name: lv for lv in old.levels if lv.fingerprint == picks[lv.name].fingerprint}
        round_robin, panel = self._play(old, picks, picks.keys() - same.keys())
        ratings = {each["name"]: each for each in round_robin["ratings"]}
        bots = {name: pick.agent for name, pick in picks.items()}
        skills, levels, files = measure_skills(bots, old.board, self.workers), [], {}
        for index, (name, target) in enumerate(self.config.levels().items()):
            if level := same.get(name):
                data = (old.directory / level.file).read_bytes()
            else:
                level, data = new_level(index + 1, name, picks[name], ratings[name], target)
            files[level.file] = data
            levels.append(replace(level, target=target, skills=level.skills or skills[name]))
        (guests, copies), criteria = self.guests.copies(), self.config.criteria
        ladder = Ladder(
            out, old.board, levels, round_robin, panel, old.survey, criteria, [], guests
        )
        return Draft(judge(self._with_habits(ladder, [*bots.values()])), files | copies)

    def _with_habits(self, ladder: Ladder, bots: list[Bot]) -> Ladder:
        """A level keeps its figures, if it has one for each habit that it is judged by."""
        limits = [limits_of(ladder, level) for level in ladder.levels]
        new = [
            index
            for index, level in enumerate(ladder.levels)
            if not level.habits or limits[index].keys() - level.habits.keys()
        ]
        judges = {n: judge_of(bots[-1]) for n, at in enumerate(new) if BLUNDERS_THREE in limits[at]}
        games, seed = self.config.rating_games, (self.seed, self.stream)
        measured = [bots[index] for index in new]
        habits = measure_habits(measured, ladder.board, games, seed, self.workers, judges)
        levels = list(ladder.levels)
        for index, shares in zip(new, habits, strict=True):
            levels[index] = replace(levels[index], habits=shares | {"games": games})
        return replace(ladder, levels=levels)

    def with_dial(self, draft: Draft, picks: Mapping[str, Candidate], old: Ladder) -> Draft:
        """A step between two bots that `old` has keeps its weights."""
        ladder, before = draft.ladder, pairwise(level.fingerprint for level in old.levels)
        known = dict(zip(before, old.dial, strict=False))
        weights, steps = {}, {}
        for number, (lower, upper) in enumerate(pairwise(ladder.levels)):
            if (kept := known.get((lower.fingerprint, upper.fingerprint))) is not None:
                weights[number] = kept
            else:
                score = ladder.score(upper.name, lower.name)
                steps[number] = dial.Step(picks[lower.name].agent, picks[upper.name].agent, score)
        games = self.config.rating_games
        weights |= dial.calibrate(
            steps, ladder.board, games, self.seed, self.workers, self.progress
        )
        return Draft(replace(ladder, dial=[weights[n] for n in sorted(weights)]), draft.files)

    def _play(
        self, old: Ladder, picks: Mapping[str, Candidate], changed: Set[str]
    ) -> tuple[Document, list[Document]]:
        """The round robin and the panel: `old`'s, with the games that it lacks for these bots."""
        targets, bots = self.config.levels(), {name: pick.agent for name, pick in picks.items()}
        pairs = {k: p for k, p in old.pairs.items() if changed.isdisjoint(k)}
        rated, panel = rated_pairings(targets), panel_pairings(targets, self.config.criteria)
        wanted = [pairing for pairing in (*rated, *panel) if pairing not in pairs]
        seed, games = (self.seed, self.stream), self.config.rating_games
        close = [(a, b) for a, b in pairwise(targets) if picks[a].is_close or picks[b].is_close]
        close += [(a, model_of(aim) or "") for a, aim in targets.items() if picks[a].is_close]
        counts = {p: min(games * CLOSE_GAMES, MAX_GAMES) if p in close else games for p in wanted}
        results = play_pairings(
            bots, counts, old.board, seed, self.workers, self.progress, self.guests.agents
        )
        pairs |= zip(results, pairs_to_json(results), strict=True)

        ratings = {each["name"]: each for each in old.round_robin["ratings"]}
        if changed:
            fixed = {name: each["elo"] for name, each in ratings.items() if name not in changed}
            played = {p: results.get(p) or MatchResult.from_json(pairs[p]) for p in rated}
            for name, rating in _fit(played, fixed).items():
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


def _fit(
    played: Mapping[tuple[str, str], MatchResult], fixed: Mapping[str, float]
) -> dict[str, Rating]:
    """The ratings of all but `fixed`. Those are not exact, so the intervals are a joint fit's."""
    joint = fit_ratings(played, ANCHOR)[0]
    if not fixed:
        return joint
    fresh = {
        pairing: result for pairing, result in played.items() if not fixed.keys() >= {*pairing}
    }
    held = fit_ratings(fresh, fixed)[0]
    return {name: joint[name].moved_to(held[name].elo) for name in held if name not in fixed}

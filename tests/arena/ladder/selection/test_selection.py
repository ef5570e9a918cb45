"""Selection, on simulated players whose true strengths are known."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from doublecross.agents.mixture import Mixture
from doublecross.agents.network.bot_files import main_network, networks_of
from doublecross.arena.games.habits import HABITS
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.panel import panel
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.costs import Costs, Goal
from doublecross.arena.ladder.selection.levels import Selection
from doublecross.arena.ladder.selection.mending import Mending
from doublecross.arena.ladder.selection.search import Search
from doublecross.arena.ladder.selection.survey import survey
from doublecross.arena.ladder.selection.trials import Trials, log_odds
from doublecross.arena.matches.workers import Workers
from doublecross.core.progress import quietly

NAMED_ELO = {"Easy": 400, "Careless": 550, "Medium": 1150, "Hard": 1500, "perfect@24": 1800}
NAMED_ELO["mirror"] = 1500
PANEL = panel(LadderConfig())
DENSE = range(100, 2101, 25)


@dataclass(frozen=True)
class Simulated:
    base: float
    flaw: str = ""
    temperature: float = 0.3

    @property
    def weights(self):
        return SimpleNamespace(step=self.base)

    @property
    def fingerprint(self):
        return f"{self.base} {self.temperature}"

    @property
    def elo(self):
        slope = {"rut": 50, "touchy": 650}.get(self.flaw, 250)  # a real Altair is that touchy
        return self.base - slope * np.log(self.temperature / 0.3)

    def at(self, temperature):
        return replace(self, temperature=temperature)


def elo(bot):
    if isinstance(bot, Mixture):
        return np.dot([part.elo for part in bot.parts], bot.shares)
    return bot.elo


def share(bot, named):
    return sum(part for each, part in networks_of(bot) if each.flaw == named)


def base(bot):
    return None if isinstance(bot, Mixture) else bot.base


def flaw(bot):
    return "" if isinstance(bot, Mixture) else bot.flaw


@pytest.fixture
def spent():
    return Counter()


@pytest.fixture
def choose(monkeypatch, spent):
    def simulate(matches, *_, **__):
        results = {}
        for (a, b), match in matches.items():
            gap = elo(a.agent) - (NAMED_ELO[b] if isinstance(b, str) else elo(b.agent))
            gap -= 500 * ((flaw(a.agent) == "drifted" and b in PANEL) or flaw(a.agent) == b)
            gap -= 500 * (flaw(a.agent) == "rut" and b == "mirror" and a.temperature < 0.32)
            chance, rng = 1 / (1 + 10 ** (-gap / 400)), np.random.default_rng(match.seed)
            tilt = 0.9 * min(chance, 1 - chance) * (flaw(a.agent) == "one seat" and b in PANEL)
            wins = rng.binomial(match.games // 2, [chance + tilt, chance - tilt])
            results[a, b] = SimpleNamespace(
                score=wins.sum() / match.games,
                games=match.games,
                margin=(gap + rng.normal(0, 20)) / 50,
                by_seat=np.outer(wins, [1, 0, 0]),
            )
            spent[a.step] += match.games
        return results

    monkeypatch.setattr("doublecross.arena.ladder.selection.trials.play_matches", simulate)
    monkeypatch.setattr(Trials, "habit", lambda _, c, habit: (800 * share(c.agent, habit), 4000))
    practice = SimpleNamespace(measure=lambda bot: {"gift": 1 - 0.1 * share(bot, "careless")})

    def run(strengths, flaws=None, stages=(), **keys):
        candidates = [Candidate(Simulated(s, (flaws or {}).get(s, "")), "run") for s in strengths]
        candidates += [c for s in stages for c in Candidate(Simulated(s), f"stage{s}").sweep()]
        config = LadderConfig(tuning_games=4000, refinements=6, **keys)
        trials = Trials(None, practice, (0,), Workers(1))
        margins = survey(trials, candidates, config.survey_games, quietly)
        picks = Selection(trials, margins, config, {}, quietly).choose()
        return [pick.agent for pick in picks.values()]

    return run


def test_anchors_are_matched_and_steps_are_even_although_no_checkpoint_fits(choose):
    strengths = np.random.default_rng(0).permutation(np.arange(60, 2200, 230))
    levels = [elo(bot) for bot in choose(strengths)]
    assert levels == pytest.approx([400, 650, 900, 1150, 1500, 1710, 1920, 2130], abs=35)


def test_equal_steps_throughout_for_any_number_of_levels(choose):
    levels = [elo(bot) for bot in choose(DENSE, preset="equal", names=list("abcdefghij"))]
    assert levels == pytest.approx(np.linspace(400, 2100, 10), abs=40)


def test_checkpoints_come_before_temperature_and_get_games_where_they_are_close(choose, spent):
    assert max(bot.temperature for bot in choose(DENSE)) < 0.35
    assert spent[1500] > 20 * spent[1325]


def test_a_weak_run_gives_up_its_anchors_to_keep_the_order(choose):
    levels = [elo(bot) for bot in choose(range(0, 1300, 100))]
    assert all(upper - lower > 55 for lower, upper in pairwise(levels))
    assert levels[0] == pytest.approx(400, abs=45)


@pytest.mark.parametrize("flaw", ["drifted", "careless", "perfect@24", "mirror", "one seat"])
def test_a_checkpoint_of_the_right_strength_is_passed_over_for_a_flaw(choose, flaw):
    strengths = [*range(100, 1501, 100), 1700, 1740, 1900, 2100]
    assert 1700 in [base(bot) for bot in choose(strengths)]
    assert 1700 not in [base(bot) for bot in choose(strengths, {1700: flaw})]


@pytest.mark.parametrize("habit", HABITS)
def test_a_bad_habit_rules_a_checkpoint_out_only_where_it_is_limited(choose, habit):
    strengths = [*range(100, 1101, 100), 1150, 1200, 1500, 1700, 1900, 2100]
    assert {1150, 1700} <= {base(bot) for bot in choose(strengths)}
    chosen = {base(bot) for bot in choose(strengths, {1150: habit, 1700: habit})}
    assert chosen & {1150, 1700} == {1150 if habit == "declines_capture" else 1700}


def test_a_checkpoint_whose_gifts_the_top_bot_calls_blunders_is_passed_over(choose, monkeypatch):
    judges = set()

    def blunders(_, candidate, top):
        judges.update([] if top == candidate else [base(top.agent)])
        return 160 * share(candidate.agent, "blunders"), 4000

    monkeypatch.setattr(Trials, "blunders", blunders)
    strengths = [*range(100, 1101, 100), 1150, 1200, 1500, 1700, 1900, 2100]
    chosen = {base(bot) for bot in choose(strengths, {1150: "blunders", 1700: "blunders"})}
    assert (chosen & {1150, 1700}, judges) == ({1150}, {2100})


def test_a_stage_is_not_warmed_past_its_limit_to_even_out_a_step(choose, monkeypatch):
    def lapses(_, candidate, habit):
        return 1200 * (habit == "gives_three" and candidate.temperature > 0.36), 4000

    monkeypatch.setattr(Trials, "habit", lapses)
    nova = main_network(choose([400, 1150, 1500, 1700, 1900, 2100], stages=[400, 1080])[2])
    assert (nova.base, nova.temperature <= 0.36) == (1080, True)


def test_a_step_keeps_clear_of_its_limit_by_the_noise_of_the_published_games():
    def cost(games):
        return Costs(None, LadderConfig(rating_games=games), Goal("", {}, 0, {}))._bad_step(
            log_odds(0.93)
        )

    assert cost(400) > cost(2000) == 0


def test_one_checkpoint_still_gives_eight_distinct_bots(choose):
    assert len({bot.fingerprint for bot in choose([200])}) == 8


def test_a_step_between_two_copies_is_eased_by_mixing_each_with_the_other(choose, monkeypatch):
    monkeypatch.setitem(NAMED_ELO, "Medium", 950)  # Hard then wins 96%
    zhao, juno = choose([400, 600, 800, 950, 1500, 1700, 1900, 2100])[3:5]
    assert [{part.base for part in bot.parts} for bot in (zhao, juno)] == [{950, 1500}] * 2
    assert [elo(zhao) - 950, 1500 - elo(juno)] == pytest.approx([48, 48], abs=10)  # 70 is allowed


def test_where_every_checkpoint_near_has_a_bad_habit_a_later_one_is_watered_down(choose):
    flawed = dict.fromkeys(range(1550, 1900, 50), "declines_capture")
    lyra = choose([400, 650, 900, 1150, 1500, *flawed, 1900, 2100], flawed)[5]
    assert ({part.base for part in lyra.parts}, elo(lyra)) == (
        {1500, 1900},
        pytest.approx(1700, abs=30),
    )


def test_a_race_ends_once_its_winner_is_plain(choose, spent):
    trials = Trials(None, SimpleNamespace(measure=lambda _: {}), (0,), Workers(1))
    search = Search(trials, LadderConfig(tuning_games=4000), Goal("Juno", {"Hard": 1}, 0, {}))
    right, far, near = (Candidate(Simulated(strength), "run") for strength in (1500, 1800, 1503))
    assert search.race([far, right]) == right
    assert trials[right, "Hard"].games == 1000
    search.race([near, right])
    assert trials[right, "Hard"].games == 4000


@pytest.mark.parametrize(("early", "full"), [(0, 0.03), (0.01, 0.0165)])
def test_a_rare_lapse_that_a_few_games_hide_does_not_win_a_race(choose, monkeypatch, early, full):
    def lapses(trials, candidate, _):
        games = trials[candidate, "Careless"].games
        seen = early if games < 4000 else full if games == 4000 else 0.03
        return round(seen * games) * (candidate == lapsing), games

    monkeypatch.setattr(Trials, "habit", lapses)
    trials = Trials(None, SimpleNamespace(measure=lambda _: {}), (0,), Workers(1))
    search = Search(trials, LadderConfig(tuning_games=4000), Goal("Lyra", {"Hard": 1}, 0, {}))
    lapsing, careful = (Candidate(Simulated(strength), "run") for strength in (1500, 1650))
    assert search.race([lapsing, careful]) == careful


SOUND = 400, 650, 900, 1150, 1500, 1700, 1900, 2100


@pytest.fixture
def mend(choose):
    def run(changes, spare=(), kept=()):
        bots = [changes.get(at, Simulated(strength)) for at, strength in enumerate(SOUND)]
        bots, spare = ([Candidate(bot, "run") for bot in each] for each in (bots, spare))
        trials = Trials(None, SimpleNamespace(measure=lambda _: {}), (0,), Workers(1))
        mending = Mending(trials, LadderConfig(tuning_games=4000), spare, bots)
        return [pick.agent for pick in mending.mend(kept, quietly)]

    return run


def test_a_sound_ladder_is_left_as_it_is_and_gets_no_closer_look(mend, spent):
    assert tuple(map(base, mend({}))) == SOUND
    assert spent[1700] == 4000 * (len(PANEL) + 1)


def test_a_step_over_its_limit_is_mended(mend, monkeypatch):
    monkeypatch.setitem(NAMED_ELO, "Easy", -200)
    levels = mend({0: Simulated(-200), 1: Simulated(200), 2: Simulated(780)})
    assert max(elo(upper) - elo(lower) for lower, upper in pairwise(levels)) < 500  # 95% is 512
    assert [base(bot) for bot in levels[3:]] == list(SOUND[3:])


@pytest.mark.slow
@pytest.mark.parametrize("off", [-63, 63])  # 41% and 59% against Easy
@pytest.mark.parametrize("seen", [0, 300])
def test_a_touchy_level_at_the_edge_of_its_mark_is_centred_though_it_looked_even(choose, off, seen):
    def is_centred(seed):
        bots = [Simulated(400, "touchy", 0.3 * math.exp(-off / 650)), *map(Simulated, SOUND[1:])]
        bots = [Candidate(bot, "run") for bot in bots]
        trials = Trials(None, SimpleNamespace(measure=lambda _: {}), (seed,), Workers(1))
        trials[bots[0], "Easy"].games, trials[bots[0], "Easy"].points = seen, seen / 2
        altair = Mending(trials, LadderConfig(), [], bots).mend(range(1, 8), quietly)[0]
        return abs(elo(altair.agent) - 400) < 25

    assert sum(map(is_centred, range(50))) >= 40


def test_a_kept_level_is_not_mended(mend):
    assert base(mend({5: Simulated(1510)}, kept=range(5))[5]) != 1510
    assert base(mend({5: Simulated(1510)}, kept=range(6))[5]) == 1510


def test_a_level_is_not_mended_into_a_bad_habit(mend):
    levels = mend({5: Simulated(1510), 6: Simulated(1900, "declines_capture")})
    assert share(levels[5], "declines_capture") == 0


def test_a_top_level_that_the_panel_finds_easy_gives_way_to_the_next_best(choose):
    strengths = [*range(100, 2001, 100), 2070, 2100]
    assert base(choose(strengths)[-1]) == 2100
    assert base(choose(strengths, {2100: "mirror"})[-1]) == 2070


def test_a_top_level_is_warmed_out_of_a_rut(mend):
    top = mend({6: Simulated(1850), 7: Simulated(2100, "rut")}, kept=range(7))[-1]
    assert (top.base, top.temperature > 0.32) == (2100, True)


def test_a_top_level_never_gives_way_to_a_plainly_weaker_bot(mend):
    top = mend({7: Simulated(2100, "mirror")}, spare=[Simulated(2000)], kept=range(7))[-1]
    assert top.base == 2100

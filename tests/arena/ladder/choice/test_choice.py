"""Choosing levels among simulated players, whose true strengths are known."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import expit, logit
from simulation import BOARD, ELO, SOUND, Simulated, by_elo, elo, flawed, simulating

from doublecross.agents.network.bot_files import main_network, networks_of
from doublecross.arena.ladder import making
from doublecross.arena.ladder.choice.choose import choose
from doublecross.arena.ladder.choice.evidence import Evidence
from doublecross.arena.ladder.choice.measure import measure
from doublecross.arena.ladder.choice.pool import Candidate
from doublecross.arena.ladder.config import Criteria, LadderConfig
from doublecross.arena.ladder.criteria import Figures
from doublecross.arena.ladder.criteria import Tests as LadderTests
from doublecross.arena.ladder.games.references import opponents
from doublecross.arena.ladder.games.table import Context
from doublecross.parallel.workers import Workers

DENSE = range(100, 2101, 50)
FOUR = {"A": "easy", "B": "even", "C": "even", "D": "strongest"}


def table_of(elos, steps=()):
    """Figures that follow Elo, except for these `(upper, lower, score)`."""
    fixed = opponents(FOUR, Criteria())
    figures = Figures([*map(str, elos), *fixed])
    figures.elo = np.array([*elos, *(ELO[name] for name in fixed)], float)
    figures.score = expit((figures.elo[:, None] - figures.elo) / 173.7)
    for upper, lower, score in steps:
        a, b = elos.index(upper), elos.index(lower)
        figures.score[a, b], figures.score[b, a] = score, 1 - score
    figures.seat_score[:], figures.seat_games[:], figures.games[:] = figures.score, 200, 400
    figures.habit_games[:], figures.distinct[:], figures.elo_error[:] = 400, 1, 30
    return figures


def chosen_from(figures, elos):
    everyone = dict.fromkeys(range(len(elos)), 0.0)
    return [elos[at] for at in choose(LadderTests(Criteria(), FOUR, figures), [everyone] * 4)]


def test_head_to_head_scores_decide_where_elo_does_not_add_up():
    elos = [400, 600, 650, 700, 850, 900, 950, 1150]
    assert chosen_from(table_of(elos), elos) == [400, 650, 900, 1150]
    # The bot of 900 is rated well above that of 650, and still loses to it.
    found = chosen_from(table_of(elos, [(900, 650, 0.45)]), elos)
    assert found[1:3] != [650, 900] and (found[0], found[3]) == (400, 1150)
    # Every step from 400 is too steep but one, which Elo would not pick.
    steep = [(upper, 400, 0.99) for upper in elos[1:] if upper != 700]
    assert chosen_from(table_of(elos, steep), elos)[1] == 700


def test_a_level_keeps_its_target_though_a_far_stronger_bot_would_make_the_steps_even():
    elos = [400, 1900, 2000, 2100, 2200]
    assert chosen_from(table_of(elos), elos)[0] == 400


@pytest.mark.parametrize("seed", range(10))
def test_in_a_table_full_of_cycles_it_finds_a_ladder_that_passes_wherever_one_is(seed):
    elos, rng = [400, *range(500, 1150, 80), 1400], np.random.default_rng(seed)
    figures = table_of(elos)
    noise = rng.normal(0, 0.9, (len(elos),) * 2)
    own = slice(len(elos))
    figures.score[own, own] = expit(logit(figures.score[own, own]) + noise - noise.T)
    tests = LadderTests(Criteria(), FOUR, figures)

    def worst(bots):
        return max(test.excess for test in tests.of_ladder(bots) if test.kind != "order")

    ladders = [
        (0, b, c, len(elos) - 1) for b, c in product(range(1, len(elos) - 1), repeat=2) if b < c
    ]
    everyone = dict.fromkeys(range(1, len(elos) - 1), 0.0)
    found = choose(tests, [{0: 0.0}, everyone, everyone, {len(elos) - 1: 0.0}])
    assert len(set(found)) == 4
    assert worst(found) < max(0, min(map(worst, ladders)) + 2)


def pick(strengths, flaws=(), stages=(), chance=by_elo, kept=None, present=None, seed=0, **keys):
    bots = [Simulated.of(each, dict(flaws).get(each, "")) for each in (*strengths, *stages)]
    candidates = [Candidate(b, "run", b.weights.step in strengths) for b in bots]
    present = {name: Candidate(bot, "old") for name, bot in (present or {}).items()}
    kept = {name: Candidate(bot, "old") for name, bot in (kept or {}).items()}
    plan = making.Plan(LadderConfig(**keys), [*candidates, *present.values()], kept, present)
    with simulating(chance):
        picks = making._choose(Context(seed, Workers(1)), plan, BOARD)[1]
    return [each.agent for each in picks.values()]


def assert_truly_passes(bots):
    steps = np.array([by_elo(upper, lower) for lower, upper in pairwise(bots)])
    assert 0.58 <= steps.min() <= steps.max() <= 0.95
    assert abs(np.diff(steps)[[0, 1, 4, 5]]).max() <= 0.2
    for at, model in (0, "Easy"), (3, "Medium"), (4, "Hard"):
        assert 0.4 <= by_elo(bots[at], model) <= 0.6
    for member in "perfect@24", "mirror":
        assert np.diff([by_elo(bot, member) for bot in bots]).min() > -0.05


def networks(bots):
    return {part.weights.step for bot in bots for part, _ in networks_of(bot)}


@pytest.mark.parametrize("strengths", [DENSE, range(60, 2200, 230)])
def test_targets_are_matched_and_steps_are_even_whether_or_not_a_checkpoint_fits(strengths):
    bots = pick(strengths)
    assert_truly_passes(bots)
    assert elo(bots[-1]) == max(strengths)


@pytest.mark.slow
def test_equal_steps_throughout_for_any_number_of_levels():
    steps = np.diff([elo(bot) for bot in pick(DENSE, preset="equal", names=list("abcdefghij"))])
    assert steps == pytest.approx(1700 / 9, abs=90)


def test_up_to_hard_the_stages_of_a_curriculum_stand_in_for_checkpoints():
    stages = [410, 660, 910, 1160, 1510]
    assert networks(pick(DENSE, stages=stages)[:5]) <= set(stages)


@pytest.mark.slow
def test_a_weak_run_gives_up_its_targets_to_keep_the_order():
    levels = [elo(bot) for bot in pick(range(100, 1300, 100))]
    assert min(np.diff(levels)) > 55
    assert levels[0] == pytest.approx(400, abs=70)


@pytest.mark.parametrize(
    "flaw", ["", "careless", "perfect@24", "mirror", "declines_capture", "gives_three"]
)
@pytest.mark.slow
def test_a_checkpoint_of_the_right_strength_is_passed_over_for_a_flaw(flaw):
    bots = pick([*SOUND.values()], {1700: flaw})
    assert any(flawed(bot, flaw) > 0.5 for bot in bots) == (flaw == "")
    assert_truly_passes(bots)


def test_a_habit_counts_only_where_it_is_limited():
    assert networks(pick([*SOUND.values()], {650: "passes_box"})[1:2]) == {650}


def test_a_top_level_that_repeats_its_games_is_warmed():
    top = pick([*SOUND.values()], {2100: "repeats"})[-1]
    assert (top.weights.step, top.temperature != 0.3) == (2100, True)


@pytest.mark.slow
def test_a_top_level_never_gives_way_to_a_plainly_weaker_bot():
    assert main_network(pick([*SOUND.values()], {2100: "mirror"})[-1]).weights.step == 2100


def test_a_touchy_level_is_tuned_to_its_target():
    bots = pick([*SOUND.values()][5:], {480: "touchy"}, stages=[480, 900, 1150, 1500])
    assert elo(bots[0]) == pytest.approx(400, abs=45)


@pytest.mark.slow
def test_a_small_lapse_against_one_of_the_panel_is_found_though_few_games_would_hide_it():
    def chance(a, b):
        if b != "mirror":
            return by_elo(a, b)
        return 0.05 if elo(a) < 1600 else 0.27 if elo(a) > 2075 else 0.35

    for seed in range(3):
        *_, below, top = pick(DENSE, chance=chance, seed=seed)
        assert chance(top, "mirror") >= chance(below, "mirror")


@pytest.mark.slow
def test_a_step_that_elo_underrates_is_eased_by_mixing():
    def chance(a, b):
        """One skill, which no bot below Hard has, wins nearly every game."""
        own, other = (
            sum(s * (p.elo > 1300) for p, s in networks_of(x))
            if not isinstance(x, str)
            else ELO[x] > 1300
            for x in (a, b)
        )
        return expit(logit(by_elo(a, b)) + 1.3 * (own - other))

    bots = pick([*SOUND.values()], chance=chance)
    assert chance(Simulated.of(1500), Simulated.of(1150)) > 0.96
    assert max(chance(upper, lower) for lower, upper in pairwise(bots)) < 0.96
    assert max(chance(bots[3], "Medium"), 1 - chance(bots[4], "Hard")) < 0.62


@pytest.mark.slow
def test_one_checkpoint_still_gives_eight_distinct_bots():
    assert len({bot.fingerprint for bot in pick([200])}) == 8


@pytest.mark.slow
def test_kept_levels_never_change_and_present_ones_only_if_they_must():
    bots = {name: Simulated.of(strength + 1) for name, strength in SOUND.items()}
    assert pick(DENSE, present=bots) == [*bots.values()]
    bots["Zhao"] = Simulated.of(1400)
    assert elo(pick(DENSE, present=bots)[3]) == pytest.approx(1150, abs=55)
    assert pick(DENSE, kept={"Zhao": bots["Zhao"]})[3] == bots["Zhao"]


@pytest.mark.slow
def test_a_sweep_of_many_curricula_gives_a_pool_of_bounded_size(monkeypatch):
    sizes, real = [], making.pick_levels

    def recorded(evidence, config, ranked, *others):
        sizes.append(len(ranked))
        return real(evidence, config, ranked, *others)

    monkeypatch.setattr(making, "pick_levels", recorded)
    stages = [strength + run for strength in (401, 651, 901, 1151, 1501) for run in range(20)]
    assert_truly_passes(pick(DENSE, stages=stages))
    assert sizes[0] < 100


@pytest.mark.parametrize(("hard", "between"), [(1500, False), (2150, True)])
def test_mixes_join_the_pool_where_hard_is_more_than_a_step_above_medium(
    monkeypatch, hard, between
):
    monkeypatch.setitem(ELO, "Hard", hard)
    stages = [Candidate(Simulated.of(each), "run") for each in (400, 1150, hard)]
    config = LadderConfig(names=list("abc"))
    with simulating():
        others = opponents(config.levels(), config.criteria)
        pool, _ = measure(Evidence(Context(0, Workers(1)), BOARD, others), config, stages)
    assert any(bot.mixed and 1500 < elo(bot.agent) < 1800 for bot in pool) == between

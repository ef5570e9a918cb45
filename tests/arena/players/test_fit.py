import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublecross.export import fit_players

sites = SimpleNamespace(**runpy.run_path(Path(__file__).parents[3] / "benchmarks/sites.py"))
ELOS = sites.ELOS
NEAR, MATCHED, UP, UP_AND_DOWN = ([habit] for habit in sites.USUAL)


@pytest.fixture
def fit(tmp_path):
    return lambda games, *bundle: fit_players(sites.write_log(tmp_path / "a.csv", games), *bundle)


def span(found):
    return (found.bots[-1]["elo"] - found.bots[0]["elo"]) / np.ptp(ELOS)


def widths(found):
    return np.array([np.ptp(bot["interval"]) for bot in found.bots])


@pytest.mark.slow
@pytest.mark.parametrize("habits", [NEAR, MATCHED, UP, UP_AND_DOWN, sites.USUAL], ids=", ".join)
def test_a_true_ladder_is_found_true_however_people_choose(fit, habits):
    """The benchmark measures the rates. These are three of its kind of site."""
    spans, alarms, covered = [], 0, []
    for seed in range(3):
        own, games = sites.play_site(habits, seed)
        found = fit(games)
        spans.append(span(found))
        alarms += bool(found.advice)
        assert np.mean([bot["elo"] for bot in found.bots]) == pytest.approx(ELOS.mean(), abs=0.1)
        for player in found.players():
            low, high = player["interval"]
            covered.append(low < own[int(player["name"][1:])] < high)
    assert np.mean(spans) == pytest.approx(1, abs=0.1)
    assert alarms <= 1 and 0.92 < np.mean(covered) < 0.98


@pytest.mark.slow
@pytest.mark.parametrize("habits", [NEAR, MATCHED, UP, sites.USUAL], ids=", ".join)
def test_a_bot_that_is_200_elo_weaker_is_named(fit, habits):
    found = fit(sites.play_site(habits, 0, true=ELOS - 200 * (sites.LEVELS == 3))[1])
    assert ("weaker", "Nova") in {(each["kind"], *each["bots"]) for each in found.advice}


@pytest.mark.slow
def test_a_ladder_that_is_really_shorter_is_found_so(fit):
    true = ELOS.mean() + 0.75 * (ELOS - ELOS.mean())
    found = [fit(sites.play_site(sites.USUAL, seed, true=true)[1]) for seed in range(3)]
    assert np.mean([*map(span, found)]) == pytest.approx(0.75, abs=0.08)
    assert all(each.advice for each in found)


@pytest.mark.parametrize(("weaker", "fault"), [(200, "too flat"), (500, "out of order")])
def test_the_steps_beside_a_weak_bot_are_named_and_the_dial_evens_them(fit, weaker, fault):
    true = ELOS - weaker * (sites.LEVELS == 6)
    found = fit(sites.play_site(NEAR, 0, true=true, people=300, games=40)[1])
    advice = {(each["kind"], *each["bots"]) for each in found.advice}
    assert advice >= {("weaker", "Lyra"), (fault, "Juno", "Lyra"), ("too steep", "Lyra", "Rigel")}
    steps = np.diff(np.interp(found.even_levels, sites.LEVELS, true))
    assert abs(steps - steps.mean()).max() < weaker / 2
    settings = ",".join(f"{each:g}" for each in found.even_levels)
    assert f"doublecross ladder --from shipped --levels {settings} --out" in found.command


def test_who_chooses_a_bot_says_nothing_of_its_strength(fit):
    """Everybody wins half against their only opponent, which is no sign that the bots are equal."""
    found = fit([(n, n % 8 + 1, 1, game % 2) for n in range(400) for game in range(20)])
    assert [bot["elo"] for bot in found.bots] == pytest.approx(ELOS, abs=25)
    assert (found.advice, found.even_levels) == ([], None) and "too few games" in found.too_few


@pytest.mark.slow
@pytest.mark.parametrize("habits", [MATCHED, UP, sites.USUAL], ids=", ".join)
@pytest.mark.parametrize("order", ["shuffled", "by result"])
def test_a_log_that_has_lost_its_order_gets_wide_intervals_and_no_advice(fit, habits, order):
    games = sites.play_site(habits, 1)[1]
    shuffled = [games[n] for n in np.random.default_rng(0).permutation(len(games))]
    found = fit(shuffled if order == "shuffled" else sorted(games, key=lambda game: game[3]))
    assert (found.advice, found.even_levels) == ([], None) and "order" in found.too_few
    assert widths(found).min() > 600


def test_order_does_not_matter_where_choices_do_not_follow_results(fit):
    games = sites.play_site(NEAR, 2, true=ELOS - 200 * (sites.LEVELS == 5))[1]
    found = fit(sorted(games, key=lambda game: game[1]))
    assert ("weaker", "Juno") in {(each["kind"], *each["bots"]) for each in found.advice}
    assert span(found) == pytest.approx(1, abs=0.1)


def test_the_newest_may_come_first_and_times_restore_any_order(fit, tmp_path):
    games = sites.play_site(UP, 0, people=200)[1]
    elos = pytest.approx([bot["elo"] for bot in fit(games).bots], abs=3)
    assert [bot["elo"] for bot in fit(games[::-1]).bots] == elos
    header, *rows = sites.write_log(tmp_path / "a.csv", games).read_text().splitlines()
    start = np.datetime64("2026-01-01T00:00")
    rows = [f"{row},{start + np.timedelta64(n, 'm')}\n" for n, row in enumerate(rows)]
    (tmp_path / "a.csv").write_text(f"{header},Played at\n" + "".join(sorted(rows)))
    assert [bot["elo"] for bot in fit_players(tmp_path / "a.csv").bots] == elos


def test_choices_do_not_outweigh_a_players_results(fit):
    even = [(6, 1), (6, 0)] * 2
    histories = {900: even, 901: even + [(1, 1)] * 4, 902: [(8, 0)], 903: [(1, 1)]}
    own = [(n, level, 1, score) for n, games in histories.items() for level, score in games]
    for others in [], sites.play_site(NEAR, 0, people=200)[1]:
        players = {each["name"]: each for each in fit(others + own).players()}
        assert players["p901"]["elo"] >= players["p900"]["elo"] == pytest.approx(ELOS[5], abs=120)
        assert players["p902"]["elo"] < ELOS.mean()
        assert (players["p902"]["next"], players["p903"]["next"]) == (1, 2)


LEVEL = st.integers(20, 160).map(lambda n: n / 20)
SEAT = st.sampled_from([1, -1])


@settings(max_examples=25)
@given(st.lists(st.tuples(LEVEL, SEAT, st.sampled_from([0, 0.5, 1])), min_size=1), LEVEL, SEAT)
def test_a_win_never_lowers_a_rating_and_a_loss_never_raises_it(
    tmp_path_factory, past, level, seat
):
    games = [(n, *game) for n in range(3) for game in past[:40]]
    games += [(0, level, seat, 0), (2, level, seat, 1)]
    log = sites.write_log(tmp_path_factory.getbasetemp() / "added.csv", games)
    elos = {each["name"]: each["elo"] for each in fit_players(log).players()}
    assert elos["p0"] <= elos["p1"] <= elos["p2"]


@pytest.mark.parametrize("bundle", ["bundle-v1", "bundle-v1-dial"])
@pytest.mark.parametrize("people", [1, 300])
def test_the_shortest_ladders_and_the_oddest_sites_are_fitted(fit, fixtures, bundle, people):
    top = 1 if bundle == "bundle-v1" else 2
    found = fit([(n % people, 1 + n % top, 1, 1) for n in range(300)], fixtures / bundle)
    assert np.isfinite([each["interval"] for each in (*found.bots, *found.players())]).all()
    assert found.advice == []

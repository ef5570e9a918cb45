"""Servers get the bots that were rated. With `-s` these print their figures."""

import json

import numpy as np
import pytest
import torch
from scipy import stats

from doublecross.agents import load_agent
from doublecross.agents.network.bot_files import networks_of
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.policy import sample
from doublecross.arena.ladder.directory import Ladder
from doublecross.core.rules import Position
from doublecross.env import Board, Games, format_position, parse_position
from doublecross.export.parity import varied_positions
from doublecross.export.runtime import load_bundle
from doublecross.export.runtime.draw import draw

NAMES = [level.name for level in Ladder.shipped().levels]
GAMES = 3000
NOISE = 3 * 0.5 / GAMES**0.5  # three standard errors: under three points


def in_torch(bot, positions):
    """By the modules that define its networks. A bot's own `probabilities` are compiled code."""
    tables = geometry(positions.board, torch.device("cpu"))
    lines, lead = (torch.tensor(column).float() for column in (positions.lines, positions.lead))
    total = 0
    for agent, share in networks_of(bot):
        with torch.no_grad():
            logits = agent.network(tables, agent.network.describe(tables, lines, lead)).logits
        total += share * (logits / agent.temperature).softmax(dim=1).numpy()
    return total


@pytest.fixture(scope="module")
def quiz(exported, ask_python):
    """Questions, torch's probabilities for them, and the Python runtime's answers."""
    positions = varied_positions(Board(), 300)
    asked = list(zip(map(format_position, positions.lines), positions.lead.tolist(), strict=True))
    bots = [*NAMES, "level4.5", "level7.3"]
    questions = [(name, *each, seed) for name in bots for seed, each in enumerate(asked)]
    expected = np.concatenate([in_torch(load_agent(name), positions) for name in bots])
    return questions, expected, ask_python(exported, questions)["answers"]


def test_python_has_torchs_probabilities_and_draws_its_moves_from_them(quiz):
    questions, expected, answers = quiz
    gap = abs(np.array([answer["probs"] for answer in answers]) - expected).max()
    print(f"\npython, {len(answers):,} moves: within {gap:.1g} of torch")
    assert gap < 1e-4
    others = sum(
        answer["line"] != draw(probs, Position(parse_position(Board(), lines), lead), seed)
        for (_, lines, lead, seed), probs, answer in zip(questions, expected, answers, strict=True)
    )
    assert others <= 1  # a random number may fall within rounding of the edge between two lines


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["node", "chromium"])
def test_javascript_has_torchs_probabilities_and_pythons_moves(request, exported, quiz, runtime):
    questions, expected, in_python = quiz
    answers = request.getfixturevalue(f"ask_{runtime}")(exported, questions)["answers"]

    probs = np.array([answer["probs"] for answer in answers])
    own = np.array([answer["probs"] for answer in in_python], float)
    ends = [each.cumsum(1) / each.sum(1, keepdims=True) for each in (probs.astype(float), own)]
    chance = (abs(ends[0] - ends[1]) * (own > 0)).sum(1).mean()
    print(
        f"\n{runtime}, {len(answers):,} moves: within {abs(probs - expected).max():.1g} of torch; "
        f"a seed gives another move than in Python with a chance of at most {chance:.1g}"
    )
    assert abs(probs - expected).max() < 1e-4
    assert [answer["line"] for answer in answers] == [each["line"] for each in in_python]


def score_with_one_seed(name, draw):
    """The bot plays itself, and the other side draws afresh for every move."""
    bot, games, rng = load_agent(name), Games(Board(), GAMES), np.random.default_rng(1000)
    seat, kept = np.arange(GAMES) % 2, rng.integers(2**32, size=GAMES)
    while not games.over.all():
        seen = games.positions()
        probs = bot.probabilities(seen)  # the bundle's, as above, in far less time
        lines = sample(probs, rng)
        for n in np.flatnonzero(games.mover == seat):
            lines[n] = draw(probs[n], Position(seen.lines[n], int(seen.lead[n])), kept[n])
        games.play(lines)  # an illegal line raises
    return (games.score.argmax(1) == seat).mean()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Altair", "Juno"])
def test_one_seed_for_a_game_keeps_a_bots_strength(name):
    assert abs(score_with_one_seed(name, draw) - 0.5) < NOISE


def test_one_random_number_for_a_game_would_not():
    def with_the_same_luck(probs, _, seed):
        return draw(probs, Position(np.zeros(60, np.uint8), 0), seed)

    score = score_with_one_seed(NAMES[0], with_the_same_luck)
    assert abs(score - 0.5) > NOISE, score


@pytest.mark.parametrize("name", NAMES)
def test_a_bots_moves_are_legal_to_the_end(exported, name):
    bundle, games = load_bundle(exported), Games(Board(), 10)
    for _ in range(60):
        seen = games.positions()
        games.play(
            [
                bundle.move(name, *each)
                for each in zip(seen.lines, seen.lead, range(10), strict=True)
            ]
        )
    assert games.over.all()


def test_one_seed_gives_each_move_of_a_game_its_own_luck():
    even, order = np.full(1000, 1e-3), np.random.default_rng(0).permutation(60)
    game = [Position((order < drawn).astype(np.uint8), 0) for drawn in range(60)]
    shares = np.array([[draw(even, each, seed) for each in game] for seed in range(200)]) / 1000
    assert stats.kstest(shares.ravel(), "uniform").pvalue > 0.001
    assert abs(np.corrcoef(shares[:, :-1].ravel(), shares[:, 1:].ravel())[0, 1]) < 0.03


def test_a_bundles_bot_is_even_with_the_ladders(cli, exported):
    status, out, err = cli("arena", f"{exported}:LEVEL5", "juno", "--games", "200", "--json")
    [pair] = json.loads(out)["pairs"]
    assert status == 0
    assert 79 <= pair["wins"] <= 121
    assert err.count(f"hash {load_agent('juno').fingerprint[:12]}") == 2


def test_a_bundles_dial_is_the_ladders(exported):
    positions = varied_positions(Board(), 20)
    bundled, own = load_agent(f"{exported}:level5.3"), load_agent("level5.3")
    assert bundled.fingerprint == own.fingerprint
    assert abs(bundled.probabilities(positions) - own.probabilities(positions)).max() < 1e-4


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("juno", "unknown bot 'juno': expected Orion"),
        ("orion,temperature=0", "takes a temperature"),
    ],
)
def test_a_bad_bundle_spec_is_refused(refused, fixtures, name, cause):
    assert cause in refused("arena", f"{fixtures / 'bundle-v1'}:{name}", "hard")


def test_a_bundles_bot_plays_only_on_its_own_board(cli, fixtures):
    status, _, err = cli("arena", f"{fixtures / 'bundle-v1'}:orion", "hard", "--board", "5x5")
    assert status == 2
    assert err.endswith("Orion was exported for the 3x3 board, not for 5x5\n")

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import entropy

from doublecross.agents import load_agent
from doublecross.agents.network import NetworkShape
from doublecross.agents.network.forward import select
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.games.links import position_fragment
from doublecross.arena.games.symmetry import mirror_images
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board
from doublecross.env.captures import forced_lines
from doublecross.export.parity import varied_positions
from doublecross.training import PPOConfig, StoppedError, probe_bot, train
from doublecross.training.probe.openings import play_attack

QUICK = "--minutes", 0.002, "--games", 40, "--board", "2x2", "--out", "probe"


class ByHeart:
    """Draws the first free one of its lines, turned a different way in each game. Then `rest`."""

    games_at_once = 2

    def __init__(self, lines, rest, board):
        self.images, self.rest = mirror_images(board)[:, lines], SCRIPTED[rest]

    def act(self, positions, rng):
        moves = self.rest.act(positions, rng)
        for game, drawn in enumerate(positions.lines):
            if (count := int(drawn.sum())) < self.images.shape[1]:
                moves[game] = rng.choice(self.images[drawn[self.images[:, :count]].all(1), count])
        return moves


def test_an_opening_is_found_in_all_its_mirror_images_with_its_seat_and_score():
    board, lines = Board(5, 5), [1, 32, 13, 50, 27, 41, 9, 58]
    strong, weak = (ByHeart(lines, rest, board) for rest in ("hard", "random"))
    attack = play_attack(Match(strong, weak, 60, board, 0))
    assert attack.repeats == {8: 1, 16: pytest.approx(1 / 30), 24: pytest.approx(1 / 30)}
    found = [(each.seat, each.games, each.share, each.score) for each in attack.openings]
    assert found == [("blue", 30, 1, 1), ("red", 30, 1, 1)]
    assert attack.openings[0].moves in strong.images.tolist()
    losing = play_attack(Match(weak, strong, 60, board, 0))
    assert (losing.repeats[8], losing.openings, losing.result.score) == (1, [], 0)


def test_a_link_opens_on_the_page(npm):
    board, moves = Board(9, 7), [0, 141, 36, 35]
    module = (Path(__file__).parents[2] / "web/board/link.js").as_uri()
    script = f"""import {{ positionIn }} from "{module}";
        console.log(JSON.stringify(positionIn("{position_fragment(board, moves)}")));"""
    done = subprocess.run(["node", "--input-type=module", "-e", script], capture_output=True)
    game = json.loads(done.stdout)
    assert (game["board"], game["lines"]) == ({"rows": 9, "cols": 7}, moves)


def test_a_probe_trains_several_attackers_and_resumes(cli, refused):
    status, out, _ = cli("probe", "juno", *QUICK, "--games", 400, "--page", "http://a/", "--json")
    found = json.loads(out)
    attackers = [each["attacker"] for each in found["trials"]]
    assert (status, found["start"], found["games"]) == (0, "juno", 400)
    assert len({load_agent(spec).fingerprint for spec in attackers}) == 4
    assert found["attacker"] in attackers and load_agent(found["attacker"]).temperature == 0
    assert found["interval"][0] <= found["score"] <= found["interval"][1]
    assert [*found["repeats"]] == ["2", "3", "5"]
    assert all(each["link"].startswith("http://a/#position=1.2x2.") for each in found["openings"])

    status, text, _ = cli("probe", "juno", *QUICK, "--games", 400)
    assert status == 0 and f"{found['score']:.1%}" in text
    assert text.count("#position=") == text.count("to move.") == len(found["openings"])
    assert "it is a probe of juno; give another out" in refused("probe", "zhao", *QUICK)
    assert "another seed" in refused("probe", "juno", *QUICK, "--seed", 1)


@pytest.mark.slow
def test_a_probe_finds_a_trick_that_was_planted(tmp_path, make_run):
    bot = f"{make_run(board=Board(2, 3))},temperature=0"
    found = probe_bot(bot, tmp_path / "probe", minutes=0.2, games=1000)
    assert max(each.gain for each in found.attack.openings) > 0.2


@pytest.mark.slow
def test_a_bundles_bot_is_attacked_from_the_shipped_top_level(tmp_path, fixtures):
    bot, asked = f"{fixtures / 'bundle-v1'}:level1", iter([False, True])
    with pytest.raises(StoppedError):
        probe_bot(bot, tmp_path, minutes=0.001, games=8, should_stop=lambda: next(asked, True))
    found = probe_bot(bot, tmp_path, minutes=0.001, games=8)
    assert (found.start, found.board) == ("orion", load_agent(bot).board)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nobody"], "unknown agent"),
        (["juno", "--minutes", "0"], "minutes must be above 0"),
        (["juno", "--minutes", "nan"], "minutes must be above 0"),
        (["juno", "--out", " "], "out must name a directory"),
        (["juno", "--board", "0x3"], "a board has from"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(refused, arguments, cause):
    assert cause in refused("probe", *arguments)
    assert not [*Path().iterdir()]


@pytest.mark.slow
def test_training_keeps_the_opening_varied_if_it_is_asked_to(tiny, tmp_path):
    board, entropies = Board(3, 3), []
    early = varied_positions(board, 400)
    early = select(early, (early.lines.sum(1) < 5) & (forced_lines(board, early.lines) < 0))
    for number, keys in enumerate([{"opening_entropy": 0}, {"opening_entropy": 0.8}]):
        ppo, network = PPOConfig(games=64, opening_share=0, **keys), NetworkShape(16, 1, 16)
        config = tiny(tmp_path / str(number), board=board, network=network, ppo=ppo, steps=200_000)
        policy = load_agent(train(config).out).probabilities(early)
        shares = entropy(policy, axis=1) / np.log((early.lines == 0).sum(axis=1))
        entropies.append(np.quantile(shares, 0.25))
    assert entropies[0] + 0.1 < entropies[1], entropies

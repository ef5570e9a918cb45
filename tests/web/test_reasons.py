"""What a review says, checked against the facts of 200 games that were lost to Lyra."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.core.rules import movers, on_offer, play, replay
from doublecross.env import Board, Games, Solver
from doublecross.env.chains import find_chains

BOARD, SOLVER = Board(), Solver()
MOST_WORK = 60_000  # of the solver: the full amount proves more, and takes ten times as long
COUNT = r"(one|\d+) (?:more )?box(?:es)?"


def losses(count):
    """By players from Halley to Juno, in both seats."""
    rng, lyra, found = np.random.default_rng(50), load_agent("lyra"), []
    losers = [load_agent(name) for name in ("halley", "nova", "zhao", "juno", "hard")]
    while len(found) < count:
        game, seat, lines = Games(BOARD), len(found) % 2, []
        while len(lines) < BOARD.num_lines:
            player = losers[len(found) % len(losers)] if game.mover[0] == seat else lyra
            lines.append(int(player.act(game.positions(), rng)[0]))
            game.play(lines[-1])
        if game.score[0].argmax() != seat:
            found.append({"lines": lines, "seat": seat})
    return found


def margin(lines, seat):
    """That seat's at the end, with best play after these lines."""
    positions = replay(BOARD, lines)
    own = positions[-1].lead + SOLVER.value(BOARD, positions[-1].lines)
    return own if movers(BOARD, positions)[-1] == seat else -own


def check_fault(fault, before, line, screen, seat):
    """Returns the kind of sentence."""
    position, better = replay(BOARD, before)[-1], screen["better"]
    (played, took), (advised, takes) = (play(BOARD, position, n) for n in (line, better))
    offered, gives, needed = (on_offer(BOARD, each.lines) for each in (position, played, advised))
    said = [1 if n == "one" else int(n) for n in re.findall(COUNT, fault)]
    plain = {
        "passes over": (not took and takes, [offered]),
        "third side": (not offered and gives and not needed, [gives]),
        "offers only": (not offered and gives > needed > 0, [gives, needed]),
        "was enough": (offered and not took and not takes and gives > needed, [gives, needed]),
        "was a trap": (took and not takes and needed in (2, 4), [needed]),
        "wrong order": (took and takes, []),
    }
    for kind, (holds, numbers) in plain.items():
        if kind in fault:
            assert holds and said == numbers
            return kind
    assert not took and not takes and gives <= needed
    openers = []
    for first, ending in zip((line, better), screen["endings"], strict=False):
        positions = replay(BOARD, ending["lines"])
        openers.append("you" if movers(BOARD, positions)[-1] == seat else "Lyra")
        assert ending["lines"][: len(before) + 1] in (before, [*before, first])
        assert ending["caption"].lower() == f"{openers[-1]} must open".lower()
        assert any(len(chain.boxes) > 2 for chain in find_chains(BOARD, positions[-1].lines))
        if "probably" not in fault and len(ending["lines"]) > len(before):
            assert margin(ending["lines"], seat) == margin([*before, first], seat)
    if said:
        assert 2 * said[0] == margin([*before, better], seat) - margin([*before, line], seat) > 0
    if "leaves you to open" in fault and "leaves that to Lyra" in fault:
        assert openers == ["you", "Lyra"]
        return "control"
    if same := re.match(r"Either line leaves (\w+) to open", fault):
        assert openers == [same[1]] * 2
        return "same opener"
    assert not openers and re.search("costs you|only later", fault)
    return "later"


def check_review(lines, seat, screens):
    """Yields the kind of each screen."""
    says_so = screens[0]["sentences"][0] == "No one move lost this game."
    assert says_so != screens[0]["heading"].endswith("move that lost the game")
    for screen in screens:
        fault, tip = screen["sentences"][-2:]
        assert len(screen["sentences"]) == 2 + (says_so and screen is screens[0])
        for sentence in fault, tip:
            assert len(sentence.split()) <= 25 and re.fullmatch(r"[A-Z][^.]+\.", sentence)
            assert not re.search("undefined|NaN|null| 0 ", sentence)
        if wanted := re.search(r"(\w+) wants an (\w+) number", tip):
            assert wanted.groups() == [("Blue", "even"), ("Red", "odd")][seat]
        if screen.get("better") is None:
            yield "no mistake"
            continue
        before, line = lines[: screen["number"] - 1], lines[screen["number"] - 1]
        assert movers(BOARD, replay(BOARD, before))[-1] == seat
        assert line not in (screen["better"], screen["hint"])
        if not re.match("Probably|Likely", screen["heading"]):
            now, best = (margin([*before, each], seat) for each in (line, screen["better"]))
            assert now < best and (now < 0 < best or "lost the game" not in screen["heading"])
        yield check_fault(fault, before, line, screen, seat)
    yield "no turning point" if says_so else "turning point"


@pytest.mark.slow
def test_each_sentence_of_200_reviews_is_short_and_true(node_project, exported):
    games = losses(200)
    job = json.dumps({"directory": str(exported), "games": games, "mostWork": MOST_WORK})
    command = ["node", Path(__file__).parents[1] / "support/review-games.js"]
    printed = subprocess.check_output(command, input=job, cwd=node_project, text=True)
    kinds = Counter()
    for game, row in zip(games, printed.splitlines(), strict=True):
        kinds.update(check_review(game["lines"], game["seat"], json.loads(row)))
    common = "passes over", "third side", "offers only", "was a trap", "control", "no turning point"
    assert all(kinds[kind] for kind in common), kinds

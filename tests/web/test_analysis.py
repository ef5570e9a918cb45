"""The analysis board, and its reading of games."""

import json
import subprocess
from pathlib import Path

import pytest
from lost_games import LOST
from playwright.sync_api import expect

from doublecross.core.rules import replay
from doublecross.env import Board, Solver, format_move

READ = """
import { readFileSync } from "node:fs";
import { readGames } from "./web/records/files.js";
import { parseBoard } from "./web/records/record.js";
const read = ([text, size]) => {
  try {
    const { records } = readGames(text, size && parseBoard(size));
    return records.map(({ game: { board, lines }, players }) => [board.rows, lines, ...players]);
  } catch {
    return null;
  }
};
console.log(JSON.stringify(JSON.parse(readFileSync(0)).map(read)));
"""
WHOLE = "0 1 2 3 4 5 6 9 8 11 7 10"
TAGS = '[Event "Cup"]\n[Size "3"]\n[Yellow "Zo\xeb (A)"]\n[Red "Bo"]\n[Result "1-0"]\n\n'
ROW = {"rows": 2, "cols": 2, "blue": "Ann {", "red": None, "moves": [0, 1], "forfeit": None}
TEXTS = [
    *("a1-b1 B2,B1\nc3 c4", "1. a1b1 2. c3c4", "0 5 30", "[0, 5, 30]", "0,1 2,3", "", "hello"),
    "Ann against Bob, round 2 (2026-12-29)\n\na1-b1 c3-c4",
    "Game 3\n======\nMoves: 0 1 2\n",
    "# from the club, 1 2 3\na1-b1  # c3-c4 was better\n",
    *("a1-b1 b1-c1 1-0", "a1-b1\n\nRed resigns", "a1-b1 *", "a1-b1 oops b1-c1 1-0"),
    *("opening a1-b1\nb1-c1", "first 0 1\n2 3", "a1-b1 then draw b1-c1", "Our 2x2 game\na1-b1"),
    *(WHOLE, f"{WHOLE} 0-1", f"{WHOLE}\nBlue wins 4\N{EN DASH}0", f"{WHOLE} Red wins"),
    *(";b[hab];r[vcf]\n;B[HFA]", ";b[haa];b[hab]", ";b[haa];r[haa]", ";b[hzz]", ";b[haa] x"),
    r"(;FF[4]EV[a (b)]PB[A \] B]PW[C]SZ[3];b[haa];r[resign])(;SZ[2];b[vaa])(;b[haa];b[hab])",
    "(;SZ[2];b[haa](;r[hba](;b[vaa]) (;b[vab]))(;r[vaa]C[)]))\n(;b[hab])",
    *(";b[haa](;r[hba])(;r[vaa])", "(;SZ[2];b[haa](;SZ[2];b[vaa])", "(;b[haa] (good);r[hba])"),
    *("(;AB[hab];b[haa])", ";b[haa]);r[hba]"),
    f"Games of Ann\n\n{TAGS};b[haa];r[hbaresign]\n\n{TAGS}\n{TAGS};b[vab] 1-0\n",
    *(json.dumps(each) for each in (ROW, [ROW, ROW], {"games": [ROW]}, ROW | {"format": 2})),
    *(json.dumps(ROW | {"moves": moves}) for moves in (["a1-b1", "a1 a2"], ["3", 4], [0, 0], 7)),
    *(json.dumps(ROW, indent=1), json.dumps([ROW, ROW])[:-9], json.dumps(ROW | {"rows": 10})),
    f"A title\n{json.dumps(ROW)}\n\n{{broken\n{json.dumps(ROW)}\n",
]


def test_the_page_reads_what_replay_reads_and_refuses_what_it_refuses(cli, npm):
    Path("game.txt").write_text("a1-b1 a2-b2 a1-a2 b1-b2 c1-d1")
    printed = [cli("replay", "game.txt", "--board", "3x3", *flags)[1] for flags in ([], ["--json"])]
    texts = [*TEXTS, *printed]
    texts += ["\ufeff" + text.replace("\n", "\r\n") for text in texts]
    cases, expected = [(text, size) for text in texts for size in (None, "2x2")], []
    for text, size in cases:
        Path("game.txt").write_bytes(text.encode())
        status, out, _ = cli("replay", "game.txt", "--json", *(["--board", size] if size else []))
        games = None if status else json.loads(out)["games"]
        expected.append(games and [[g["rows"], g["moves"], g["blue"], g["red"]] for g in games])
    command, root = ["node", "--input-type=module", "--eval", READ], Path(__file__).parents[2]
    found = json.loads(subprocess.check_output(command, input=json.dumps(cases).encode(), cwd=root))
    assert [row for row in zip(cases, expected, found, strict=True) if row[1] != row[2]] == []
    assert 0.3 < expected.count(None) / len(expected) < 0.7


def paste(page, text, size=""):
    page.button("Open").click()
    page.fill("#pasted-size", size)
    page.fill("#pasted", text)
    page.button("Open it").click()


def values(page):
    expect(page.locator("#study")).to_have_attribute("aria-busy", "false")
    return page.locator(".value").all_text_contents()


@pytest.mark.parametrize("where", ["served", "static"])
def test_every_free_line_shows_its_value_as_a_proof_or_an_estimate(request, visit, where):
    page = visit(request.getfixturevalue(where))
    page.tab("Analysis")
    assert len(values(page)) == 3
    expect(page.message).to_contain_text("Try out lines here")
    page.menu("Show every line's value")
    guesses = values(page)
    assert len(guesses) == 60 and all(text.endswith("%") for text in guesses)
    paste(page, "a1-b1 a1-b1")
    expect(page.locator("#refusal")).to_contain_text("move 2: a1-b1 is already drawn")
    page.fill("#pasted", "My game\n" + " ".join(format_move(Board(), n) for n in LOST[:30]))
    page.button("Open it").click()
    position = replay(Board(), LOST[:30])[-1]
    margins = [position.lead + v for v in Solver().move_values(Board(), position.lines).values()]
    expect(page.locator(".value")).to_have_count(30)
    assert values(page) == [f"{margin:+}".replace("-", "\N{MINUS SIGN}") for margin in margins]


def test_variations_branch_are_walked_and_outlast_a_reload_and_a_position_has_a_link(visit, served):
    page = visit(served)
    page.tab("Analysis")
    paste(page, "a1-b1 c3-c4 f5-f6")
    for _ in range(2):
        page.button("Previous move").click()
    for move in "d4-e4", "a5-a6":
        page.line(move).click()
    page.reload()
    expect(page.locator("#tree")).to_have_text("1. a1-b1 2. c3-c4 (2. d4-e4 3. a5-a6 )3. f5-f6")
    assert visit(page.link()).named("#study .drawn") == ["a1-b1", "d4-e4", "a5-a6"]
    page.button("2. c3-c4").click()
    page.button("To the end").click()
    assert page.named("#study .drawn") == ["a1-b1", "c3-c4", "f5-f6"]


TREE = "1. a1-b1 2. c3-c4 (2. b2-c2 )3. a3-a4"
SELECTED = "() => { getSelection().selectAllChildren(tree); return String(getSelection()) }"


def with_variation(page, size=""):
    page.tab("Analysis")
    paste(page, "a1-b1 c3-c4 a3-a4", size)
    page.button("1. a1-b1").click()
    page.line("b2-c2").click()


def test_a_board_and_its_variations_outlast_set_up_a_review_and_a_second_tab(visit, served):
    page = visit(served)
    with_variation(page)
    for name in "Set up", "Done":
        page.button(name).click()
    expect(page.locator("#tree")).to_have_text(TREE)
    page.button("Set up").click()
    page.line("f5-f6").click()
    for name in "Done", "Back to the last board":
        page.button(name).click()
    expect(page.locator("#tree")).to_have_text(TREE)

    other = visit(served, context=page.context)
    other.resume(lines=LOST)
    other.review()
    other.button("Analyse").click()
    expect(other.locator("#tree button")).to_have_count(60)
    page.reload()
    expect(page.locator("#tree")).to_have_text(TREE)
    other.button("Open").click()
    other.get_by_role("button", name="5x5, 3 moves").click()
    other.line("e5-e6").click()
    page.line("e1-f1").click()
    expect(page.locator("#tree button")).to_have_count(6)


@pytest.mark.parametrize("size", ["5x5", "3x3"])
def test_copied_moves_can_be_pasted_back(visit, served, size):
    page, other = visit(served), visit(served)
    with_variation(page, size)
    selected = page.evaluate(SELECTED)
    page.menu("Copy the moves")
    other.tab("Analysis")
    for each, text in (other, page.get_by_label("The moves").input_value()), (page, selected):
        paste(each, text)
        expect(each.locator("#opener")).to_be_hidden()
        expect(each.locator("#tree")).to_have_text(TREE)
        expect(each.locator("#study .line")).to_have_count(Board.parse(size).num_lines)


def test_the_last_releases_board_opens_and_a_bad_size_is_explained(visit, served):
    page = visit(served)
    kept = {"format": 1, "start": "#position=1.1x2.rb.00020405.01.atl4", "paths": [[3], [6]]}
    page.evaluate(
        "(text) => (localStorage['doublecross analysis /'] = text)", json.dumps(kept | {"path": []})
    )
    page.tab("Analysis")
    expect(page.locator("#tree button")).to_have_count(2)
    paste(page, "a1-b1", "big")
    expect(page.locator("#refusal")).to_contain_text("a board's size is written like 5x5")


def test_a_file_of_games_opens_and_a_position_is_set_by_hand(visit, served, tmp_path):
    page = visit(served)
    page.tab("Analysis")
    rows = [ROW, {"rows": 1, "cols": 2, "blue": "<i>Bo", "moves": [0, 2, 4]}]
    (tmp_path / "games.jsonl").write_text("\r\n".join(map(json.dumps, rows)), "utf-16")
    page.button("Open").click()
    page.set_input_files("#file", tmp_path / "games.jsonl")
    page.get_by_label("Game", exact=True).select_option(index=1)
    expect(page.locator("#records :checked")).to_contain_text("<i>Bo")
    page.button("Set up").click()
    for move in "b1-b2", "b1-c1", "c1-c2", "c1-c2":
        page.get_by_role("button", name=move).click()
    box = page.locator("#study .taken").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.button("Red to move").click()
    page.button("Done").click()
    other = visit(page.link())
    expect(other.locator("#analysis .score")).to_have_text(["1", "0"])
    assert values(other) == ["0", "0"]  # Blue must give Red the last box

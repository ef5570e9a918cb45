import json

import pytest


def test_the_table_has_bands_and_skills_beside_a_random_move(cli):
    status, out, _ = cli("exam", "hard", "juno")
    assert status == 0
    assert all(band in out for band in ("12-29", "30-35", "36-39", "double-deals when it must"))
    assert [out.count(f"\n{name} ") for name in ("a random move", "hard", "juno")] == [2, 2, 2]


def test_a_generated_set_can_be_taken(cli, refused):
    assert cli("exam", "--generate", "sets/small", "--board", "3x3", "--count", "6")[0] == 0
    assert "exists" in refused("exam", "--generate", "sets/small")
    result = json.loads(cli("exam", "perfect@24", "--positions", "sets/small", "--json")[1])
    mark = result["agents"][0]["bands"]["12-29"]
    assert (mark["positions"], mark["score"], mark["interval"][1]) == (6, 1, 1)
    assert result["random"]["bands"]["12-29"]["score"] <= 0.5


def test_positions_that_test_nothing_are_counted_out(cli, refused, tmp_path, fixtures):
    lost = '{"rows":1,"cols":1,"lines":"1100","lead":0,"moves":{"2":-1,"3":-1}}\n'
    (tmp_path / "set").write_text(lost)
    assert "no position in set is critical" in refused("exam", "hard", "--positions", "set")
    (tmp_path / "set").write_text(lost + (fixtures / "exam-v1.jsonl").read_text())
    assert "Left out 1 of 12" in cli("exam", "hard", "--positions", "set")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "from 1 to"),
        ("nobody", "unknown agent"),
        ("hard --positions nowhere", "cannot read the set of positions nowhere"),
        ("hard --positions .", "cannot read the set of positions"),
        ("hard --board 3x3", "go with --generate"),
        ("hard --generate new", "takes no agents"),
        ("--generate new --board 1x1 --count 1", "no position on the 1x1 board"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(refused, tmp_path, arguments, cause):
    assert cause in refused("exam", *arguments.split())
    assert not list(tmp_path.iterdir())

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from doublecross.arena.ladder.directory import Ladder
from doublecross.export import fit_players

ELOS = np.array([level.elo for level in Ladder.shipped().levels])
ROWS = [
    ("Ann", "juno", "blue", "win"),
    ("Zo\xeb", "level4.5", "red", "draw"),
    ("Ann", "lyra", "", "loss"),
]
CLEAN = "player,bot,seat,result\n" + "".join(",".join(row) + "\n" for row in ROWS)


def simulate(path, true, seed, players=300, games=40):
    """People who pick opponents near their own level. Returns their true ratings."""
    rng = np.random.default_rng(seed)
    own = rng.uniform(ELOS[0] - 100, ELOS[-1] + 100, players)
    near = np.interp(own[:, None] + rng.normal(0, 250, (players, games)), ELOS, range(1, 9))
    level, seat = (
        np.where(own[:, None] % 4 < 1, near.round(1), near.round()),
        rng.choice([1, -1], near.shape),
    )
    gap = own[:, None] - np.interp(level, range(1, 9), true) + 25 * seat
    wins = rng.random(near.shape) < 1 / (1 + 10 ** (-gap / 400))
    rows = (
        f"{n},level{level[n, g]},{'blue' if seat[n, g] > 0 else 'red'},{int(wins[n, g])}\n"
        for n, g in np.ndindex(near.shape)
    )
    path.write_text("player,bot,seat,result\n" + "".join(rows))
    return own


def test_a_true_ladder_seldom_raises_an_alarm_and_intervals_cover_the_truth(tmp_path):
    """Alarms are meant for 3% of such sites."""
    covered, alarms = [], 0
    for seed in range(12):
        own = simulate(tmp_path / "log.csv", ELOS, seed)
        found = fit_players(tmp_path / "log.csv").to_json()
        alarms += bool(found["advice"])
        assert (found["too_few"], len(found["even_levels"])) == (None, 8)
        assert np.mean([bot["elo"] for bot in found["bots"]]) == pytest.approx(ELOS.mean(), abs=0.1)
        covered += [
            p["interval"][0] < own[int(p["name"])] < p["interval"][1] for p in found["players"]
        ]
    assert alarms <= 1 and 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("weaker", "fault"), [(200, "too flat"), (500, "out of order")])
def test_a_weakened_bot_is_found_and_the_dial_makes_up_for_it(tmp_path, weaker, fault):
    true = ELOS - weaker * (np.arange(8) == 5)
    simulate(tmp_path / "log.csv", true, 0)
    found = fit_players(tmp_path / "log.csv")
    advice = {(each["kind"], *each["bots"]) for each in found.advice}
    assert advice >= {("weaker", "Lyra"), (fault, "Juno", "Lyra"), ("too steep", "Lyra", "Rigel")}
    steps = np.diff(np.interp(found.even_levels, range(1, 9), true))
    assert abs(steps - steps.mean()).max() < weaker / 2


def test_who_chooses_a_bot_says_nothing_of_its_strength(tmp_path):
    """Everybody wins half against their only opponent, which is no sign that the bots are equal."""
    rows = (f"{n},level{n % 8 + 1},{game % 2}\n" for n in range(400) for game in range(20))
    (tmp_path / "log.csv").write_text("".join(rows))
    found = fit_players(tmp_path / "log.csv")
    assert [bot["elo"] for bot in found.bots] == pytest.approx(ELOS, abs=5)
    assert (found.advice, found.even_levels) == ([], None) and "too few games" in found.too_few


def players(cli, text, encoding="utf-8"):
    Path("log.csv").write_bytes(text.encode(encoding))
    status, out, _ = cli("players", "log.csv", "--json")
    assert status == 0
    return json.loads(out)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (
            "sep=;\nOur results;;;\n;;;\n"
            + CLEAN.replace(",", ";").replace("4.5", "4,5").replace("draw", "0,5"),
            "utf-8",
        ),
        (CLEAN.partition("\n")[2], "utf-8"),
        (
            CLEAN.replace("Ann,lyra", " ANN , LYRA ")
            .replace("level", "Level ")
            .replace("win", "1.0"),
            "utf-8",
        ),
        (
            "Result,Day,Bot,Player,Seat\n"
            + "".join(f'{r},"1, May",{b},{p},{s}\n' for p, b, s, r in ROWS),
            "utf-8",
        ),
    ],
)
def test_a_log_is_read_as_spreadsheets_save_it(cli, text, encoding):
    clean = players(cli, CLEAN)
    assert {each["name"]: each["games"] for each in clean["players"]} == {"Ann": 2, "Zo\xeb": 1}
    assert players(cli, text, encoding) == clean and clean["too_few"] and not clean["advice"]


def test_rows_that_cannot_be_used_are_listed_with_their_cause(cli, refused):
    bad = {
        "Bo,hard,red,win": "'hard' is not a bot",
        "Bo,level9,red,win": "'level9' is not a bot",
        "Bo,juno,green,win": "seat 'green'",
        "Bo,juno,red,2": "result '2'",
        "Bo,juno,red,0,5": "5 cells",
        "Bo,juno": "result ''",
        ",juno,red,win": "name has from 1",
        "B\ufffd,juno,red,win": "not UTF-8",
        '"Bo,juno,red,win\nCy,juno,red,win': "a quote runs on to row 14",
    }
    skipped = players(cli, CLEAN + "\n".join(bad))["skipped"]
    assert [(each["file"], each["row"]) for each in skipped] == [
        ("log.csv", n) for n in range(5, 14)
    ]
    assert all(cause in each["cause"] for cause, each in zip(bad.values(), skipped, strict=True))
    for text, cause in [
        ("name,score\nAnn,1", "header names player, bot and result"),
        ("player,bot,result,Result\n", "result twice"),
        ("player,bot,result\nAnn,hard,1", "no game to fit; in log.csv, row 2"),
    ]:
        Path("log.csv").write_text(text)
        assert cause in refused("players", "log.csv")


def test_game_records_are_a_log(cli, fixtures):
    bundle = fixtures / "bundle-v1-dial"
    arena = "arena", "hard", f"{bundle}:low", f"{bundle}:level1.5", "--board", "2x2", "--games", 10
    [pair, *_] = json.loads(cli(*arena, "--out", "games", "--json")[1])["pairs"]
    found = json.loads(cli("players", "games", "--bundle", bundle, "--json")[1])
    assert [(each["name"], each["games"]) for each in found["players"]] == [("hard", 20)]
    assert [bot["games"] for bot in found["bots"]] == [15, 5]
    assert {each["cause"] for each in found["skipped"]} == {"both players are bots of this bundle"}
    assert pair["score"] > 0.5 and found["players"][0]["elo"] > found["bots"][0]["elo"]


def test_names_stay_text_in_the_report_and_its_tables(cli, refused):
    names = ["<script>alert(1)</script>", "=1+1", "a\x1b[2J", "{{ 7 * 7 }}"]
    Path("log.csv").write_text(CLEAN + "".join(f"{name},juno,,1\n" for name in names) + "x,<b>,,1")
    for _ in range(2):
        status, out, _ = cli("players", "log.csv", "--out", "report")
        assert (status, "\x1b" in out) == (0, False)
    page = Path("report/report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 2 and "&lt;script&gt;" in page and "{{ 7 * 7 }}" in page
    assert "<script" not in page and "<b>" not in page
    with Path("report/players.csv").open(encoding="utf-8-sig") as table:
        assert "'=1+1" in [row["name"] for row in csv.DictReader(table)]
    Path("log.csv").rename("players.csv")
    assert "is not a report on players" in refused("players", "players.csv", "--out", ".")

import csv
import json
from pathlib import Path

import pytest

from doublecross.export.bundle_specs import open_bundle

ROWS = [
    ("Ann", "juno", "blue", "win"),
    ("Zo\xeb", "level4.5", "red", "draw"),
    ("Ann", "lyra", "", "loss"),
]
CLEAN = "player,bot,seat,result\n" + "".join(",".join(row) + "\n" for row in ROWS)
OBJECTS = [
    {
        "username": player,
        "opponent": bot,
        "seat": seat or None,
        "outcome": result,
        "format": "blitz",
    }
    for player, bot, seat, result in ROWS
]
HEADER = "player,bot,seat,result"
RED_WINS = list(range(60))


def record(**keys):
    return json.dumps({"rows": 5, "cols": 5, "moves": RED_WINS, "red": "Juno"} | keys) + "\n"


def games_by_name(found):
    return {each["name"]: each["games"] for each in found["players"]}


def players(cli, text, encoding="utf-8", *flags):
    Path("log.csv").write_bytes(text.encode(encoding))
    status, out, err = cli("players", "log.csv", "--json", *flags)
    assert status == 0, err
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
        (CLEAN.replace("player,bot,seat,result", "User Name,Opponent,side,OUTCOME"), "utf-8"),
        (CLEAN.replace("lyra,,", "lyra,NULL,"), "utf-8"),
        (CLEAN.replace("loss", "Resigned"), "utf-8"),
        (CLEAN.replace("win", "1").replace("loss", "-1").replace("draw", "0"), "utf-8"),
        (CLEAN.replace("win", "1-0").replace("draw", "1/2-1/2"), "utf-8"),
        (CLEAN.replace("result", "result,note").replace("win", 'win,"two\nlines"'), "utf-8"),
        ("".join(json.dumps(row) + "\n" for row in OBJECTS), "utf-8"),
        (json.dumps(OBJECTS), "utf-8"),
        (json.dumps({"games": OBJECTS}, indent=2), "utf-8-sig"),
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
        "B" * 201 + ",juno,red,win": "at most 200 characters",
        "Bo,juno,,1-0": "the seat is unknown",
        "NULL,juno,red,win": "a guest",
    }
    skipped = players(cli, CLEAN + "\n".join(bad), "utf-8", "--skip-bad-rows")["skipped"]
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
    Path("log.csv").write_text(CLEAN)
    assert "is not a report on players" in refused("players", "log.csv", "--out", ".")


def test_a_result_for_the_first_mover_goes_by_the_seat(cli):
    rows = "Ann,juno,red,{}\nAnn,juno,red,{}\nBo,juno,blue,{}\n"
    clean = players(cli, rows.format("win", "win", "loss"))
    assert players(cli, rows.format("0-1", "0 \N{EN DASH} 1", "0:1")) == clean
    assert players(cli, rows.format("red", "Red", "red")) == clean


@pytest.mark.parametrize(
    ("rows", "encoding", "cause"),
    [
        ("Ann,3,,1\n" * 50 + "Ann,0,,1\n", "utf-8", "row 52: the level is '0', but levels count"),
        ("Ann,level0.5,,1\n", "utf-8", "levels count from 1"),
        ("Ann,3,,1\nAnn,3,,0\nAnn,3,,0\nAnn,3,,-1\n", "utf-8", "0 could be a loss or a draw"),
        ('Ann,3,,1\n"Bo,3,,1\nCy,3,,1\n', "utf-8", "row 3 opens a quote"),
        ('Ann,3,,"1\n' + "Cy,3,,1\n" * 30_000, "utf-8", "row 2 opens a quote"),
        ('"Ann,3,,1\nBo,3,,1\nCy",3,,1\n', "utf-8", "row 2 opens a quote"),
        ('"Ace,3,,1\n"Ace,4,,0\n', "utf-8", "row 2 opens a quote"),
        ('"Ace,hard,,1\n"Ace,hard,,0\nBo,3,,1\n', "utf-8", "row 2 opens a quote"),
        ("Ann,3,,1\n1.18743E+18,3,,1\n", "utf-8", "row 3: the player 1.18743E+18 is a long id"),
        ('"1,18743E+18",3,,1\n', "utf-8", "the player 1,18743E+18 is a long id"),
        ("1187431234567890000,3,,1\n", "utf-8", "the player 1187431234567890000 is a long id"),
        ("Ann,3,,1\nZo\xeb,3,,1\n", "cp1252", "row 3: a name is not UTF-8"),
    ],
    ids=lambda value: value[:24],
)
def test_a_log_that_would_be_misread_is_refused_whole(refused, rows, encoding, cause):
    Path("log.csv").write_bytes(f"{HEADER}\n{rows}".encode(encoding))
    assert cause in refused("players", "log.csv")
    assert cause in refused("players", "log.csv", "--skip-bad-rows")


@pytest.mark.parametrize("separator", ["\t", "|"])
@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
def test_a_quote_in_a_name_is_text_where_cells_are_seldom_quoted(cli, separator, step):
    names = ['"Ace', '"Ace', '"""Ace"', '"Bo"', "Bo", '"Cy" B', 'Di"', '"Ace']
    rows = [HEADER.split(","), *([name, "juno", "red", "win"] for name in names)]
    found = players(cli, "".join(separator.join(row[::step]) + "\n" for row in rows))
    assert games_by_name(found) == {'"Ace': 4, "Bo": 2, '"Cy" B': 1, 'Di"': 1}


def test_long_ids_stay_apart_and_rounded_ones_are_refused_in_any_form(cli, refused):
    ids = [str(1187431234567890000 + n) for n in range(40)] + ["12e45"]
    text = "".join(f"{each},juno,,1\n" for each in [*ids, "#NAME?"])
    assert games_by_name(players(cli, text)) == dict.fromkeys(ids, 1)
    for text in (
        json.dumps({"player": 1.18743e18, "bot": 3, "result": 1}),
        record(blue=1.18743e18),
        f"game_id,{HEADER}\n" + "1.18743E+18,Ann,juno,,1\n" * 2,
    ):
        Path("log.csv").write_text(text)
        assert "is a long id that was rounded" in refused("players", "log.csv")
    assert players(cli, text, "utf-8", "--column", "game=")["games"] == 2


def test_a_json_log_that_is_cut_short_is_refused(refused):
    Path("log.json").write_text(json.dumps(OBJECTS)[:-20])
    assert "game 3: the JSON is broken" in refused("players", "log.json")


def test_an_encoding_and_any_column_may_be_named(cli, refused):
    clean = players(cli, CLEAN)
    assert players(cli, CLEAN, "cp1252", "--encoding", "cp1252") == clean
    assert players(cli, CLEAN, "utf-8-sig", "--encoding", "UTF8") == clean
    assert "an encoding such as" in refused("players", "log.csv", "--encoding", "hex")
    odd = CLEAN.replace(HEADER, "who,player,seat,how")
    flags = "--column", "player=Who", "--column", "bot=player", "--column", "result=how"
    assert players(cli, odd, "utf-8", *flags) == clean
    assert "--column result=NAME" in refused("players", "log.csv", *flags[:4])
    assert "no column is named 'x'" in refused("players", "log.csv", *flags, "--column", "seat=x")


@pytest.mark.parametrize(("good", "bad", "fits"), [(10, 5, True), (10, 6, False), (594, 6, True)])
def test_many_unusable_rows_give_no_fit_unless_it_is_asked_for(cli, refused, good, bad, fits):
    text = "Ann,juno,,win\n" * good + "Ann,juno,,abandoned\n" * bad + "NULL,juno,,win\n" * 20
    assert players(cli, text, "utf-8", "--skip-bad-rows")["games"] == good
    if fits:
        assert players(cli, text)["games"] == good
    else:
        error = refused("players", "log.csv")
        assert "6 of 16 rows" in error and "row 11: the result 'abandoned'" in error


def test_no_game_counts_twice(cli):
    clean = players(cli, CLEAN)
    Path("link.csv").symlink_to("log.csv")
    Path("copy.csv").write_text(CLEAN, "utf-8")
    assert players(cli, CLEAN, "utf-8", Path("log.csv").absolute(), "link.csv", "copy.csv") == clean

    rows = [f"{n},{','.join(row)}\n" for n, row in enumerate(ROWS)]
    for column in "game_id", "id":
        Path("later.csv").write_text(f"{column},{HEADER}\n{rows[2]}", "utf-8")
        text = f"{column},{HEADER}\n" + "".join(rows + rows[:1])
        found = players(cli, text, "utf-8", "later.csv")
        assert found["players"] == clean["players"]
        assert [(s["file"], s["row"]) for s in found["skipped"]] == [
            ("log.csv", 5),
            ("later.csv", 2),
        ]
    assert players(cli, record(blue="Ann", game_id=7) * 2)["games"] == 1


def test_an_id_that_is_not_a_games_drops_nothing(cli):
    rows = "7,Ann,juno,,win\n7,Ann,juno,,win\n7,Ann,lyra,,loss\n"
    assert players(cli, f"id,{HEADER}\n{rows}")["games"] == 3
    assert players(cli, f"game,{HEADER}\n" + "dots,Ann,juno,,win\n" * 2)["games"] == 2


def test_games_on_a_board_that_is_served_beside_this_one_are_left_out_as_sound(cli, fixtures):
    small = open_bundle(str(fixtures / "bundle-v1-coach"))
    for bundle in open_bundle("shipped"), small:
        folder = Path("bundles", str(bundle.board))
        folder.mkdir(parents=True)
        (folder / "manifest.json").write_bytes(bundle.files["manifest.json"])
    for column, own, other in ("board", "5x5", small.board), ("bundle", "", small.id):
        text = f"{HEADER},{column}\nAnn,juno,,1,{own}\n" + f"Bo,juno,,1,{other}\n" * 6
        assert games_by_name(players(cli, text, "utf-8", "--bundle", "bundles/5x5")) == {"Ann": 1}


def test_games_of_another_bundle_or_board_are_not_fitted_against_this_one(cli, refused, fixtures):
    own, other = open_bundle("shipped").id, "0123456789abcdef"
    for column, right, wrong in ("bundle", own, other), ("board", "5x5", "6x6"), ("size", 5, 4):
        text = f"{HEADER},{column}\nAnn,juno,,1,{right}\n" + f"Bo,juno,,1,{wrong}\n" * 6
        assert games_by_name(players(cli, text, "utf-8", "--skip-bad-rows")) == {"Ann": 1}
        assert str(wrong) in refused("players", "log.csv")
        assert (
            players(cli, text, "utf-8", "--column", f"{column.replace('size', 'board')}=")["games"]
            == 7
        )
    found = players(
        cli,
        record(blue="Ann", bundle=own)
        + record(blue="Ann", red="shipped:juno")
        + record(blue="Bo", bundle=other)
        + record(blue="Bo", red=f"{fixtures}/ladder-v1:juno"),
    )
    assert games_by_name(found) == {"Ann": 2}
    assert all("another bundle" in each["cause"] for each in found["skipped"])


def test_people_are_who_the_log_says(cli):
    text = record(blue=0) + record(blue="Nova", people=["blue"]) + record(blue=None) + record()
    found = players(cli, text + record(blue="Ann", red="Lyra", people=["blue", "red"]))
    assert games_by_name(found) == {"0": 1, "Nova": 1} and len(found["skipped"]) == 3
    ids = "user_id,opponent,outcome\n0,3,1\naB,3,1\nAb,3,1\nNULL,3,1\n\\N,3,1\nNova,3,1\n"
    assert games_by_name(players(cli, ids)).keys() == {"0", "aB", "Ab", "Nova"}


@pytest.mark.parametrize("name", ["skipped.csv", "report.html", "players.csv"])
def test_a_log_inside_the_report_is_never_erased(cli, refused, name):
    players(cli, CLEAN, "utf-8", "--out", "report")
    Path("report", name).write_text(CLEAN, "utf-8")
    assert "would replace the log" in refused("players", f"report/{name}", "--out", "report")
    assert "is not a report" in refused("players", "log.csv", "--out", "report")
    assert Path("report", name).read_text("utf-8") == CLEAN

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from doublecross.agents import load_agent
from doublecross.agents.runs import checkpoint_path
from doublecross.arena.ladder import rating
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.stats.ratings import fit_ratings
from doublecross.arena.stats.results import MatchResult
from doublecross.env import Board

QUICK = "--games", "20", "--workers", "1"
CONFIG = "\ufeffladder:\r\n  Names: No, 007, Top\r\n  preset: equal\r\n  refinements: 1\r\n"
CONFIG += "  min_distinct: 1\r\n"  # which no strong bot meets on so small a board


@pytest.fixture(scope="module")
def built():
    return {}


def rising(make_run, name):
    """A run whose checkpoints truly differ in strength."""
    run = make_run(name, steps=[30])
    for step, level in (400, "nova"), (3000, "lyra"):
        weights = replace(load_agent(level).weights, board=Board(2, 2), step=step)
        checkpoint_path(run, step).write_bytes(weights.to_bytes())
    return run


@pytest.fixture
def ladder(cli, make_run, built):
    """Three levels, whose run is gone."""
    Path("levels.yaml").write_text(CONFIG, "utf-8", newline="")
    if not built:
        run = rising(make_run, "<script>$x$")
        status, _, err = cli(
            "ladder", run, "--out", "ladder", "--config", "levels.yaml", "--seed", "2", *QUICK
        )
        assert status == 0
        assert re.search("Missed: .* To fix it, ", err)
        shutil.rmtree(run)
        built |= contents("ladder")
    Path("ladder").mkdir(exist_ok=True)
    for name, data in built.items():
        Path("ladder", name).write_bytes(data)
    return Ladder.load(Path("ladder"))


def contents(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


def test_a_ladder_outlives_its_runs_and_owns_up_to_missed_targets(ladder, tmp_path):
    targets = {level.name: level.target for level in ladder.levels}
    assert targets == {"No": "easy", "007": "even", "Top": "strongest"}
    assert len({load_agent(f"ladder:{name}").fingerprint for name in targets}) == 3
    assert not all(level.target_met for level in ladder.levels)
    assert str(tmp_path) not in Path("ladder/ladder.json").read_text()


def test_the_report_stands_alone_and_keeps_users_text_as_text(ladder):
    page = Path("ladder/report.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert page.count("&lt;script&gt;$x$") == 2  # the top level's row, and the curve's legend
    assert "<script" not in page
    assert ">1,000<" in page  # on the curve's axis
    assert not re.search(r"""(src|href)=(?!["'](#|data:))""", page)
    assert f">{100 * ladder.score('Top', 'Hard'):.1f}<" in page
    assert ladder.levels[1].fingerprint[:12] in page


@pytest.mark.parametrize(
    ("change", "changed"),
    [("--replace top=new@7,temperature=0.4", "Top"), ("--retune level1 new", "No")],
)
def test_one_level_changes_and_the_others_stay_exactly(cli, ladder, make_run, change, changed):
    make_run("new", steps=range(1, 20))
    before = contents("ladder")
    status, out, _ = cli("ladder", "--out", "ladder", *change.split(), "--workers", 1, "--json")
    after, changes = Ladder.load(Path("ladder")), json.loads(out)["changes"]
    assert status == 0
    for old, new in zip(ladder.levels, after.levels, strict=True):
        assert changes[old.name] == ("changed" if old.name == changed else "identical")
        if old.name != changed:
            assert contents("ladder")[new.file] == before[old.file]
            assert (new.file, new.elo, new.interval) == (old.file, old.elo, old.interval)
    untouched = {pairing for pairing, pair in after.pairs.items() if pair == ladder.pairs[pairing]}
    assert untouched >= {pairing for pairing in ladder.pairs if changed not in pairing}
    assert len(contents("ladder")) == len(before)
    assert cli("ladder", "--check", "ladder", *QUICK)[0] == 0


@pytest.mark.slow
def test_a_ladder_without_habits_or_a_dial_is_revised_into_a_copy(cli, fixtures):
    old = fixtures / "ladder-v1-missed"
    status, out, _ = cli("ladder", "--from", old, "--out", "copy", "--retune", "NOVA", *QUICK)
    assert status == 0
    assert out.count("identical") >= 3
    before, after = Ladder.load(old).levels, Ladder.load(Path("copy")).levels
    assert [lv.elo for lv in before if lv.level != 2] == [lv.elo for lv in after if lv.level != 2]


@pytest.mark.slow
def test_a_new_levels_interval_allows_for_the_others_errors(cli, monkeypatch):
    fresh, real = {}, rating.with_ratings  # the file does not say which games were a pair

    def recorded(old, levels, results):
        fresh.update(results)
        return real(old, levels, results)

    monkeypatch.setattr(rating, "with_ratings", recorded)
    change = "--replace", "altair=altair,temperature=0.32", "--games", "60"
    _, out, _ = cli("ladder", "--from", "shipped", "--out", "out", *change)
    assert re.match(r"Scores on 60\b.* each pair with a changed bot, and 2,000\b.* the others", out)
    ladder = Ladder.load(Path("out"))
    results = {(p["a"], p["b"]): MatchResult.from_json(p) for p in ladder.round_robin["pairs"]}
    results |= {pairing: fresh[pairing] for pairing in fresh.keys() & results.keys()}
    joint = fit_ratings(results, {"Hard": 1500})[0]["Altair"].interval
    low, high = ladder.levels[0].interval
    assert high - low == pytest.approx(joint[1] - joint[0], abs=0.3)
    assert ladder.dial[1:] == Ladder.shipped().dial[1:]
    assert ladder.dial[0] != Ladder.shipped().dial[0]


@pytest.mark.slow
def test_a_ladder_moves_to_another_board_and_exports(cli, fixtures):
    old = fixtures / "ladder-v1-dial"
    assert cli("ladder", "--from", old, "--board", "3X2", "--out", "out", "--games", "60")[0] == 0
    assert cli("ladder", "--check", "out", *QUICK)[0] == 0
    assert cli("export", "out", "--out", "bundle")[0] == 0
    assert load_agent("bundle:level1.5").board == Ladder.load(Path("out")).board == Board(3, 2)


@pytest.mark.slow
def test_levels_that_do_not_rise_are_not_written(cli, make_run):
    Path("levels.yaml").write_text("names: A B C")
    run = make_run(board=Board(1, 1))  # where Red always wins
    status, out, err = cli("ladder", run, "--out", "out", "--config", "levels.yaml")
    assert (status, out, Path("out").exists()) == (3, "", False)
    assert re.search("do not rise.* 1x1 is too small for 3", err.splitlines()[-1])


@pytest.mark.slow
def test_strict_mode_fails_and_leaves_the_ladder_in_service(cli, ladder, make_run):
    rising(make_run, "new")
    before = contents("ladder")
    for command in (
        "new --config levels.yaml --seed 2",
        "--replace top=new,temperature=2",
        "--check",
    ):
        status, _, err = cli("ladder", *command.split(), "--out", "ladder", "--strict", *QUICK)
        assert (status, "strict mode" in err.splitlines()[-1]) == (3, True)
    assert contents("ladder") == before


@pytest.mark.slow
def test_the_shipped_ladder_passes_a_strict_check(cli):
    status, out, _ = cli("ladder", "--check", "--strict", "--games", "100")
    assert (status, out.count("as rated")) == (0, 8)


def swap_bots(document):
    low, high = document["levels"][:2]
    for key in ("file", "temperature", "fingerprint"):
        low[key], high[key] = high[key], low[key]


def flip_verdict(document):
    document["levels"][0]["target_met"] ^= True


def forge_habit(document):
    document["levels"][0]["habits"] |= {"passes_box": 1, "games": 2000}


def forge_games(document):
    [pair] = [p for p in document["round_robin"]["pairs"] if (p["a"], p["b"]) == ("No", "Hard")]
    pair |= {"games": 2000, "wins": 2000, "draws": 0}


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (lambda d: d["levels"][0].update(temperature=7), "weights or its temperature"),
        (lambda d: d["levels"][0].update(file="gone"), "cannot read"),
        (lambda d: d["levels"][0].update(elo=9000), "its rating"),
        (flip_verdict, "its verdict"),
        (lambda d: d["board"].update(rows=3), "another board"),
        (lambda d: d["levels"].reverse(), "in that order"),
        (forge_habit, "passes over a box"),
        (swap_bots, "not the bot that played"),
        (forge_games, "against Hard, not 100.0%"),
    ],
)
def test_check_fails_on_whatever_differs_from_what_was_rated(cli, ladder, edit, fault):
    manifest = Path("ladder/ladder.json")
    document = json.loads(manifest.read_text())
    edit(document)
    manifest.write_text(json.dumps(document))
    status, out, _ = cli("ladder", "--check", "ladder", *QUICK, "--json")
    assert status == 3
    assert fault in json.loads(out)["faults"]["No"][0]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("names: [a]", "number of ladder.names"),
        ("names: [a, A]", "already names"),
        ("names: [a, hard]", "already names"),
        ("names: [a, b/c]", "letters and digits"),
        ("names: [[a], b]", "name"),
        ("targets: [easy, hard]", "one for each of the 8"),
        ("names: a b\ntargets: hard easy", "in this order"),
        ("names: a b\ntargets: easy even", "cannot be even"),
        ("preset: steep", "anchored or equal"),
        ("min_step: lots", "min_step"),
        ("nams: [a, b]", "nams"),
        ("names: [a", "levels.yaml"),
        ("just words", "expected keys and values"),
    ],
)
def test_a_bad_config_is_refused(refused, config, cause):
    Path("levels.yaml").write_text(config)
    assert cause in refused("ladder", "run", "--out", "out", "--config", "levels.yaml")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a b", "a on 2x2, b on 3x3"),
        ("--from shipped --retune nova a", "the ladder on 5x5"),
        ("--from shipped --retune bob", "no bot 'bob'"),
        ("--from shipped --replace orion", "NAME=SPEC"),
        ("--from shipped --replace orion=hard", "a level is a network"),
        ("--from shipped --replace orion=a,temperature=0", "a level is a checkpoint"),
        ("--from shipped --replace orion=a --retune level8", "Orion is to be changed twice"),
        ("--from shipped --retune nova --preset equal", "keeps its settings"),
        ("--from shipped", "expected a RUN"),
        ("--retune nova", "out is not a ladder"),
        ("--check a", "one ladder"),
        ("--from shipped --board 12x12", "9x9"),
        ("--from shipped --board 4x4 a", "the ladder on 4x4"),
    ],
)
def test_a_bad_request_is_refused(refused, make_run, arguments, cause):
    make_run("a"), make_run("b", board=Board(3, 3))
    assert cause in refused("ladder", "--out", "out", *arguments.split())
    assert not Path("out").exists()


def test_two_levels_cannot_be_given_one_bot(cli):
    status, _, err = cli("ladder", "--from", "shipped", "--replace", "orion=rigel", "--out", "out")
    assert (status, "Orion and Rigel would be the same bot" in err) == (2, True)


@pytest.mark.slow
def test_a_retune_clears_no_mark_that_its_games_did_not_disprove(cli, fixtures):
    old = fixtures / "ladder-v1-missed"
    missed = {level.name for level in Ladder.load(old).levels if not level.target_met}
    assert cli("ladder", "--from", old, "--out", "copy", "--retune", "nova", *QUICK)[0] == 0
    assert missed <= {lv.name for lv in Ladder.load(Path("copy")).levels if not lv.target_met}
    assert missed and cli("ladder", "--check", "copy", *QUICK)[0] == 0


def test_a_check_refuses_a_mark_that_neither_the_games_nor_a_revision_gave(cli):
    shutil.copytree(Ladder.shipped().directory, "copy")
    document = json.loads(Path("copy/ladder.json").read_text())
    document["levels"][0] |= {"target_met": False, "misses": [{"problem": "a", "advice": "b"}]}
    Path("copy/ladder.json").write_text(json.dumps(document))
    status, out, err = cli("ladder", "--check", "copy", *QUICK)
    assert status == 3 and "its verdict does not follow from its games" in out + err


@pytest.mark.slow
def test_a_retune_that_is_out_of_order_writes_nothing(cli):
    weak = "--replace", "nova=altair,temperature=2"  # which leaves no room for Halley below it
    assert cli("ladder", "--from", "shipped", "--out", "out", *weak, *QUICK)[0] == 0
    before = contents("out")
    status, _, err = cli("ladder", "--out", "out", "--retune", "halley", *QUICK)
    assert status == 3 and "the levels do not rise" in err
    assert contents("out") == before


@pytest.mark.slow
def test_without_a_curriculum_the_shipped_lower_levels_are_candidates(cli, make_run):
    run, orion = make_run(board=Board(3, 3), steps=[1]), load_agent("orion").weights
    checkpoint_path(run, 9).write_bytes(replace(orion, board=Board(3, 3), step=9).to_bytes())
    Path("levels.yaml").write_text("names: Low Mid Top")
    status, out, _ = cli("ladder", run, "--out", "out", "--config", "levels.yaml", *QUICK)
    assert status == 0 and "Top came from self-play" in out
    assert re.search("Low came from .*the shipped ladder", out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("--board 1x2", "pipeline board=1x2"),
        ("--replace juno=altair,temperature=1", "another bot with --replace"),
    ],
)
def test_advice_fits_the_command_and_its_budget_is_kept(cli, change, advice):
    _, _, err = cli("ladder", "--from", "shipped", "--out", "out", *change.split(), *QUICK)
    assert advice in err and "checkpoint_growth" not in err
    assert {pair["games"] for pair in Ladder.load(Path("out")).pairs.values()} <= {20, 2000}

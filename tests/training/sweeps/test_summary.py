import json
import shutil
from pathlib import Path

import pytest

from doublecross.agents.network import NetworkShape
from doublecross.training import PPOConfig, summarize_sweep, train
from doublecross.training.loop import run_loop

RUN = {"steps": 15_000, "network": NetworkShape(16, 1, 16)}
QUICK = "--against", "random", "hard", "--games", "200"


@pytest.fixture
def sweep(made_once, tiny, tmp_path):
    """On three seeds, the default learning rate and one that learns nothing."""

    def make(out):
        for seed in 1, 2, 3:
            train(tiny(out / f"usual-{seed}", seed=seed, **RUN))
            ppo = PPOConfig(learning_rate=1e-9, final_learning_rate=0)
            train(tiny(out / f"frozen-{seed}", seed=seed, **RUN, ppo=ppo))

    return shutil.copytree(made_once("sweep", make), tmp_path / "sweep")


def summarized(cli, *arguments):
    status, out, err = cli("summarize", "sweep", *QUICK, *arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_runs_that_differ_by_seed_are_a_group_and_the_default_is_the_baseline(cli, sweep):
    found = summarized(cli, "--out", "page.html")
    usual, frozen = found["groups"]
    assert [(g["keys"]["ppo.learning_rate"], g["seeds"]) for g in found["groups"]] == [
        (4e-3, [1, 2, 3]),
        (1e-9, [1, 2, 3]),
    ]
    [worse] = found["differences"]
    assert worse["mean"] == pytest.approx(frozen["mean"] - usual["mean"])
    assert (worse["verdict"], worse["keys"], found["warnings"]) == ("worse", frozen["keys"], [])
    assert frozen["interval"][0] < frozen["mean"] < frozen["interval"][1]
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count("Training steps") == page.count("Seconds of training") == 2
    assert (
        summarize_sweep(sweep, against=["random", "hard"], games=200).to_json()["groups"][0][
            "scores"
        ]
        == usual["scores"]
    )


def test_unfinished_failed_and_repeated_runs_are_named_and_left_out(cli, sweep, tiny):
    run_loop(tiny(sweep / "usual-4", seed=4, **RUN), should_stop=lambda: True)
    (sweep / "<b>never").mkdir()
    (sweep / "frozen-3/state.safetensors").write_text("junk")
    (sweep / "frozen-3/state.previous.safetensors").unlink()
    shutil.copytree(sweep / "usual-1", sweep / "usual-copy")
    found = summarized(cli, "--out", "page.html")
    assert [group["seeds"] for group in found["groups"]] == [[1, 2, 3], [1, 2]]
    said = " ".join(found["warnings"])
    for words in "usual-4 is left out: it is unfinished", "never is left out", "frozen-3 is left":
        assert words in said
    assert "the keys and seed of usual-1" in said and "fewer seeds" in said
    assert "&lt;b&gt;never" in Path("page.html").read_text(encoding="utf-8")


def test_one_seed_gives_scores_and_no_verdict(cli, sweep):
    for run in sweep.glob("*-[23]"):
        shutil.rmtree(run)
    [found] = summarized(cli)["differences"]
    assert (found["interval"], found["verdict"]) == (None, "cannot tell")
    assert "each group has only one seed" in cli("summarize", "sweep", *QUICK)[1]


def test_the_runs_of_an_earlier_release_are_rated_without_curves(cli, fixtures):
    shutil.copytree(fixtures / "run-v1-full", "sweep/old")
    assert len(summarized(cli, "--out", "page.html")["groups"]) == 1
    assert "only in TensorBoard" in Path("page.html").read_text(encoding="utf-8")


def test_the_arena_takes_a_sweep_as_its_runs(cli, sweep):
    ratings = json.loads(cli("arena", "sweep", "--games", "2", "--json")[1])["ratings"]
    assert {each["name"] for each in ratings} == {f"sweep/{run.name}" for run in sweep.iterdir()}
    sweep.rename("hard")
    assert len(json.loads(cli("arena", "hard", "easy", "--games", "2", "--json")[1])["pairs"]) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "there is no such directory"),
        (["sweep/usual-1"], "it is one run"),
        (["sweep/usual-1/checkpoints"], "has no finished run"),
        (["sweep", "--against", "nobody"], "unknown agent"),
        (["sweep", "--out", "sweep/usual-1/run.json"], "is not a sweep's summary"),
    ],
)
def test_bad_input_gets_one_line(refused, sweep, arguments, cause):
    assert cause in refused("summarize", *arguments)

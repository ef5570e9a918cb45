"""The Python runtime and its JavaScript twin, each through the same cases."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.export.runtime import bundle as loader
from doublecross.export.runtime import load_bundle

ROOT = Path(__file__).parent.parent.parent
MODEL = "orion-735fed65.onnx"
EMPTY = "0" * 24
ONE_BOX = "".join(str(int(line in (0, 3, 12, 13))) for line in range(24))


@pytest.fixture(params=["python", "node"])
def ask(request):
    return request.getfixturevalue(f"ask_{request.param}")


@pytest.fixture
def small(fixtures, tmp_path):
    """A bundle of format 1, with one bot for 3x3."""
    return shutil.copytree(fixtures / "bundle-v1", tmp_path / "Zo\u00eb's #1 100%")


def edit(change):
    def apply(directory):
        manifest = json.loads((directory / "manifest.json").read_text())
        change(manifest)
        (directory / "manifest.json").write_text(json.dumps(manifest))

    return apply


def edit_bot(**changes):
    return edit(lambda manifest: manifest["bots"][0].update(changes))


def rewrite(name, change):
    return lambda directory: (directory / name).write_bytes(change((directory / name).read_bytes()))


def swap_for_junk(directory):
    (directory / MODEL).write_bytes(b"junk")
    edit_bot(sha256=hashlib.sha256(b"junk").hexdigest())(directory)


DAMAGE = {
    "truncated": (rewrite(MODEL, lambda data: data[:-1]), f"{MODEL} is truncated or altered"),
    "altered": (rewrite(MODEL, lambda data: data[:900] + b"!" + data[901:]), f"{MODEL} is trunc"),
    "missing": (lambda directory: (directory / MODEL).unlink(), f"{MODEL} is missing"),
    "not a model": (swap_for_junk, f"cannot run .*{MODEL}"),
    "no manifest": (lambda directory: (directory / "manifest.json").unlink(), "manifest.json"),
    "half a manifest": (rewrite("manifest.json", lambda data: data[:500]), "json is damaged"),
    "a list": (rewrite("manifest.json", lambda _: b"[]"), "json is damaged"),
    "parent": (edit_bot(file=f"../{MODEL}"), f"outside the bundle: .\\.\\./{MODEL}"),
    "absolute": (edit_bot(file="/models/a.onnx"), "outside the bundle: ./models/a.onnx"),
    "windows": (edit_bot(file="..\\a.onnx"), "outside the bundle"),
    "newer": (edit(lambda m: m.update(format=2, bots=None)), "json has format 2.* up to 1"),
    "no bots": (edit(lambda m: m.update(bots=[])), "at least one bot"),
    "a name twice": (edit(lambda m: m["bots"].append(m["bots"][0])), "no name twice"),
    "huge board": (edit(lambda m: m["board"].update(rows=10**9)), "json is damaged"),
    "no golden": (edit(lambda m: m.pop("golden")), "has no .golden"),
    "empty golden": (edit(lambda m: m["golden"].update(lines=[], lead=[])), "incomplete"),
    "other outputs": (
        edit(lambda m: m["golden"]["probs"]["Orion"].reverse()),
        f"{MODEL} differs from the golden positions",
    ),
    "a step too many": (edit(lambda m: m.update(dial=[[0.5]])), "its dial needs"),
    "rating as text": (edit_bot(elo="high"), "its elo is .high"),
    "another rating": (edit_bot(elo=3000), "json was altered"),
    "another id": (edit(lambda m: m.update(id="0" * 16)), "json was altered"),
}


@pytest.mark.parametrize("case", DAMAGE)
def test_a_damaged_bundle_is_refused_by_name(ask, small, case):
    damage, cause = DAMAGE[case]
    damage(small)
    result = ask(small)
    assert result["error"] == "BundleError"
    assert re.search(cause, result["message"])
    assert "\n" not in result["message"]


@pytest.mark.parametrize("case", DAMAGE)
def test_verify_refuses_the_same(refused, small, case):
    damage, cause = DAMAGE[case]
    damage(small)
    assert re.search(cause, refused("verify", small))


def test_verify_lists_the_bots(cli, small):
    assert MODEL in cli("verify", small)[1]
    status, out, _ = cli("verify", small, "--json")
    assert (status, json.loads(out)["bots"][0]["name"]) == (0, "Orion")


def test_a_manifest_may_be_saved_again_and_gain_keys(ask, small):
    before = ask(small)["id"]
    edit(lambda m: (m.update(note=1, format=1.0), m["bots"][0].update(note=1)))(small)
    rewrite("manifest.json", lambda data: b"\xef\xbb\xbf" + data.replace(b", ", b",\r\n"))(small)
    assert ask(small)["id"] == before


def test_a_bad_question_is_refused_with_its_cause(ask, small):
    cases = {
        "unknown bot .hard.: expected Orion": ("hard", EMPTY, 0, 1),
        "unknown bot": (None, EMPTY, 0, 1),
        "has 24 lines, got 23": ("orion", EMPTY[1:], 0, 1),
        "got .2. for line 23": ("orion", EMPTY[1:] + "2", 0, 1),
        "at most 10,000": ("orion", "0" * 10_001, 0, 1),
        "a 0 or a 1": ("orion", list(range(24)), 0, 1),
        "a string or a list": ("orion", None, 0, 1),
        "the game is over": ("orion", "1" * 24, 1, 1),
        "lead is needed": ("orion", ONE_BOX, None, 1),
        "lead of 0 is impossible.* odd, from -1 to 1": ("orion", ONE_BOX, 0, 1),
        "lead of -3 is impossible": ("orion", ONE_BOX, -3, 1),
        "lead of 2 is impossible.* it is 0": ("orion", EMPTY, 2, 1),
        "lead must be a whole number": ("orion", ONE_BOX, True, 1),
        "seed must be a whole number": ("orion", EMPTY, 0, 0.5),
        "seed must fit in 64 bits": ("orion", EMPTY, 0, 2**64),
    }
    for cause, answer in zip(cases, ask(small, list(cases.values()))["answers"], strict=True):
        assert answer["error"] == "MoveError"
        assert re.search(cause, answer["message"])


def test_a_position_may_come_in_any_usual_form(ask, small):
    numbers = [int(digit) for digit in ONE_BOX]
    forms = [ONE_BOX, f" {ONE_BOX}\r\n", ",".join(ONE_BOX), numbers, [bool(n) for n in numbers]]
    questions = [(" ORION ", lines, -1.0, seed) for seed in range(5) for lines in forms]
    lines = np.reshape([answer["line"] for answer in ask(small, questions)["answers"]], (5, -1))
    assert (lines == lines[:, :1]).all()


def test_the_draw_is_the_documented_one(ask, small):
    seeds = [*range(30), -1, 2**53 + 1, 2**64 - 1, -(2**63)]
    answers = ask(small, [("orion", ONE_BOX, -1, seed) for seed in seeds])["answers"]
    for seed, answer in zip(seeds, answers, strict=True):
        share = int(hashlib.sha256(f"{seed}:{ONE_BOX}:-1".encode()).hexdigest()[:12], 16) / 2**48
        assert answer["line"] == np.searchsorted(np.cumsum(answer["probs"]), share)


def test_the_manifests_seeded_moves_are_the_runtimes(ask, exported):
    golden = json.loads((exported / "manifest.json").read_bytes())["golden"]
    moves, lines, lead = golden["moves"], golden["lines"], golden["lead"]
    asked = [(m["bot"], lines[m["position"]], lead[m["position"]], m["seed"]) for m in moves]
    answers = ask(exported, asked)["answers"]
    assert [answer["line"] for answer in answers] == [move["line"] for move in moves]
    assert {move["bot"] for move in moves} >= {"Altair", "Orion", "level1.3", "level7.3"}
    assert sum(a["line"] != np.argmax(a["probs"]) for a in answers) > 20  # so the seeds matter


@pytest.fixture
def pair(fixtures, tmp_path):
    """A bundle with two bots for 2x2, and a dial."""
    return shutil.copytree(fixtures / "bundle-v1-dial", tmp_path / "pair")


@pytest.mark.parametrize(
    ("dial", "weights"),
    [([[0.1, 0.2, 0.8]], [0, 0.05, 0.2, 0.5, 1]), (None, [0, 0.125, 0.5, 0.625, 1])],
)
def test_the_dial_mixes_by_the_bundles_weights_or_else_by_the_fraction(ask, pair, dial, weights):
    edit(lambda m: m.update(dial=dial) if dial else m.pop("dial"))(pair)
    bots = "low", "high", "level1.0", "level1.125", " LEVEL1.5 ", "Level 1,625", "level2"
    answers = ask(pair, [(bot, "0" * 11 + "1", 0, 3) for bot in bots])["answers"]
    low, high, *mixed = (np.array(answer["probs"]) for answer in answers)
    assert abs(low - high).max() > 0.005
    np.testing.assert_allclose(mixed, [low + w * (high - low) for w in weights], atol=1e-6)


def test_a_setting_off_the_dial_is_refused(ask, pair):
    bots = "level0.99", "level2.01", "level", "level1.5x", "level1e0", "level-1", "level\u0661"
    for answer in ask(pair, [(bot, "0" * 12, 0, 3) for bot in bots])["answers"]:
        assert answer["message"].endswith("expected Low, High, or from level1 to level2")


@pytest.mark.parametrize("step", [[0.6, 0.4], [-0.1], [1.1], ["0.5"], [True], [None], 0.5])
def test_a_dial_that_does_not_rise_is_refused(ask, pair, step):
    edit(lambda m: m.update(dial=[step]))(pair)
    assert "its dial needs" in ask(pair)["message"]


def test_without_a_seed_moves_vary(ask, small):
    answers = ask(small, [("orion", EMPTY, None, None)] * 50)["answers"]
    assert len({answer["line"] for answer in answers}) > 2


def test_loading_survives_an_export_in_the_middle(small, exported, monkeypatch):
    read_model = loader._read_model

    def replaced_first(*arguments):
        if (small / MODEL).exists():
            shutil.copytree(exported, small, dirs_exist_ok=True)
            (small / MODEL).unlink()
        return read_model(*arguments)

    monkeypatch.setattr(loader, "_read_model", replaced_first)
    assert len(load_bundle(small).bots) == 8


def test_node_loads_from_a_url(ask_node, small, host_files):
    plain = small.rename(small.with_name("plain"))
    with host_files(plain) as url:
        assert ask_node(url)["id"] == ask_node(plain.as_uri())["id"] == load_bundle(plain).id
        (plain / MODEL).unlink()
        assert re.search(f"{MODEL} is missing.*404", ask_node(url)["message"])


def test_node_releases_every_session_even_when_loading_fails(node_project, pair, small):
    code = """
        import * as ort from "onnxruntime-node";
        import { loadBundle } from "doublecross-runtime";
        let open = 0;
        async function create(...given) {
          const session = await ort.InferenceSession.create(...given);
          open++;
          return { run: (feeds) => session.run(feeds), release: () => (open--, session.release()) };
        }
        const counting = { Tensor: ort.Tensor, InferenceSession: { create } };
        const bundle = await loadBundle(process.argv[1], counting);
        const [held, moving] = [open, bundle.probabilities("low", "0".repeat(12))];
        await bundle.release();
        await bundle.release();
        const later = await bundle.move("low", "0".repeat(12)).catch((error) => error.message);
        await loadBundle(process.argv[2], counting).catch(() => {});
        console.log(JSON.stringify([held, (await moving).length, later, open]));
    """
    DAMAGE["another id"][0](small)
    command = ["node", "--input-type=module", "--eval", code, pair, small]
    printed = json.loads(subprocess.check_output(command, cwd=node_project))
    assert printed == [2, 12, "this bundle was released: load it again", 0]


def test_python_closes_its_sessions(small):
    for owner in load_bundle(small), load_agent(f"{small}:orion"):
        model = owner.model("orion") if callable(owner.model) else owner.model
        session = weakref.ref(model._session)
        owner.close()
        assert session() is None


@pytest.mark.parametrize(("given", "seen"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_onnxruntime_is_imported(given, seen):
    code = """
import os, sys
def hook(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(hook)
import doublecross.export.runtime
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ORT_")} | given
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()
        == seen
    )


def test_the_types_fit_the_code_and_its_callers(node_project):
    flags = "--noEmit --strict --skipLibCheck --checkJs --module nodenext --target es2022"
    sources = ["typed.ts", *ROOT.glob("export/javascript/*.js")]
    command = ["node", "node_modules/typescript/bin/tsc", *flags.split(), *sources]
    result = subprocess.run(command, cwd=node_project, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_node_example_gives_pythons_move(node_project, exported):
    [code] = re.findall(r"```js\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.S)
    code = code.replace('"bundle"', json.dumps(str(exported)))
    command = ["node", "--input-type=module", "--eval", code]
    line = int(subprocess.check_output(command, cwd=node_project))
    assert line == load_bundle(exported).move("juno", "0" * 60, 0, 7)


@pytest.mark.parametrize(("given", "seen"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_in_node_telemetry_is_off_before_the_first_session(node_project, exported, given, seen):
    code = """
import { loadBundle } from "doublecross-runtime";
const create = () => process.exit(Number(process.env.ORT_DISABLE_TELEMETRY ?? 9));
await loadBundle(process.argv[1], { InferenceSession: { create } });
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ORT_")} | given
    command = ["node", "--input-type=module", "--eval", code, exported]
    assert subprocess.run(command, cwd=node_project, env=environment).returncode == int(seen)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doublecross.agents import load_agent
from doublecross.agents.runs import checkpoint_path
from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Agent, DoublecrossError


def test_names_ignore_case_and_spaces():
    assert load_agent(" HARD ") is SCRIPTED["hard"]
    assert len({load_agent(s).fingerprint for s in ("juno", "JUNO", "Level5", "shipped:juno")}) == 1


@pytest.mark.parametrize("name", ["run", "my run@2", "minutes=2,seed=1"])
def test_checkpoints_by_file_run_and_step(make_run, name):
    run = make_run(name)
    specs = [checkpoint_path(run, 10), run, f"{run}/", f"{run}@200", f"{run}@3,000"]
    assert [load_agent(str(spec)).weights.step for spec in specs] == [10, 3000, 3000, 200, 3000]
    cold = load_agent(f"{run}@200,temperature=0")
    assert (cold.weights.step, cold.temperature) == (200, 0)


def test_a_name_wins_over_a_path(make_run, monkeypatch):
    monkeypatch.chdir(make_run("juno").parent)
    assert load_agent("juno").fingerprint == load_agent("level5").fingerprint
    assert load_agent("./juno").weights.step == 3000


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("hardest", "unknown agent 'hardest'"),
        ("perfect", "perfect@N needs N"),
        ("perfect@65", "0 to 64, got '65'"),
        ("perfect@-1", "0 to 64"),
        ("perfect@30,temperature=0", "takes a temperature"),
        ("level9", "levels run from 1 to 8"),
        ("level8.01", "levels run from 1 to 8"),
        ("shipped:level0.5", "levels run from 1 to 8"),
        ("level4.5,temperature=1", "takes a temperature"),
        ("", "unknown agent"),
        ("run@150", "nearest is 200"),
        ("run/checkpoints", "not a training run"),
        ("run,temperature=-1", "from 0 to 100"),
        ("run,temperature=nan", "from 0 to 100"),
        ("run,heat=1", "unknown option 'heat'"),
        ("hard,temperature=0", "takes a temperature"),
        ("shipped:bob", "no bot 'bob'.*Altair"),
    ],
)
def test_a_bad_spec_names_its_fault(make_run, monkeypatch, spec, cause):
    monkeypatch.chdir(make_run().parent)
    with pytest.raises(DoublecrossError, match=cause):
        load_agent(spec)


@pytest.mark.slow
@given(st.text() | st.text("a1@:,=~ ."))
def test_any_text_is_an_agent_or_is_refused(spec):
    try:
        assert isinstance(load_agent(spec), Agent)
    except DoublecrossError as error:
        assert str(error)

"""Each fault gets its message, and leaves a state that loads."""

import errno
import os
import shutil

import pytest

from doublecross.agents import load_agent
from doublecross.agents.runs import list_checkpoints
from doublecross.arena.ladder.choice.pool import load_runs
from doublecross.storage import pack_tensors, unpack_tensors
from doublecross.training.loop import run_loop
from doublecross.training.run import directory


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-20] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "emptied": lambda path: path.write_bytes(b""),
    "one bit": flip_a_bit,
}


@pytest.fixture
def keys(tiny_keys):
    return "train", "out=run", *tiny_keys


@pytest.fixture
def run(cli, keys, tmp_path):
    assert cli(*keys, "steps=1500")[0] == 0
    return tmp_path / "run"


def contents(run):
    return {path: path.read_bytes() for path in run.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_state_falls_back_to_the_one_before(cli, keys, run, damage):
    final, earlier = load_agent("run").fingerprint, (run / directory.PREVIOUS_STATE).read_bytes()
    DAMAGE[damage](run / directory.STATE)
    status, _, err = cli(*keys, "steps=1500")
    assert status == 0
    assert "warning: run/state.safetensors is damaged" in err
    assert "falling back to the state before it" in err
    assert load_agent("run").fingerprint == final
    assert (run / directory.PREVIOUS_STATE).read_bytes() == earlier
    assert (run / "set-aside/1-state.safetensors").exists()


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_latest_checkpoint_falls_back_and_is_mended(cli, keys, run, damage):
    *_, before, latest = list_checkpoints(run).values()
    whole = latest.read_bytes()
    DAMAGE[damage](latest)
    status, _, err = cli("arena", "run", "easy", "--games", "2", "--board", "2x2")
    assert status == 0
    assert f"warning: run/checkpoints/{latest.name} is damaged" in err
    assert f"run is the checkpoint run/checkpoints/{before.name}" in err
    assert len(load_runs([run])) == len(list_checkpoints(run)) - 1
    assert cli("arena", latest, "easy")[0] == 2  # asked for by name, nothing stands in for it

    status, _, err = cli(*keys, "steps=1500")
    assert (status, "writing it again" in err, latest.read_bytes()) == (0, True, whole)


def test_with_both_states_damaged_the_weights_still_serve(cli, refused, keys, tiny_keys, run):
    flip_a_bit(run / directory.STATE)
    flip_a_bit(run / directory.PREVIOUS_STATE)
    before = contents(run)
    assert "init=run and another out" in refused(*keys)
    assert contents(run) == before
    assert cli("train", "init=run", "out=new", *tiny_keys, "steps=1")[0] == 0


def test_a_state_from_a_later_release_is_not_taken_for_damage(refused, keys, run):
    header, tensors = unpack_tensors(run / directory.STATE, 1)
    (run / directory.STATE).write_bytes(pack_tensors(header | {"format": 99}, tensors))
    before = contents(run)
    assert "upgrade doublecross" in refused(*keys)
    assert contents(run) == before


def test_a_crash_between_the_files_of_a_save_is_made_good(cli, keys, run):
    before, latest = contents(run), [*list_checkpoints(run).values()][-1]
    latest.rename(latest.with_name(f".{latest.name}.partial"))
    assert cli(*keys, "steps=1500")[::2] == (0, "")
    assert (contents(run), list(run.rglob("*.partial"))) == (before, [])

    (run / directory.STATE).replace(run / directory.PREVIOUS_STATE)
    assert cli(*keys, "steps=1500")[::2] == (0, "")
    assert (run / directory.STATE).read_bytes() == before[run / directory.STATE]


@pytest.mark.parametrize("writes", [0, 1, 2])  # the record, the state, the checkpoint
def test_a_full_disk_leaves_the_last_good_state(cli, keys, run, monkeypatch, writes):
    whole, room = shutil.copytree(run, run.with_name("whole")), iter(range(writes))

    def fsync(file):
        if next(room, None) is None:
            os.ftruncate(file, 10)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        status, out, err = cli(*keys, "steps=3000")
    assert (status, out) == (2, "")
    assert "cannot write to run: No space left on device; its last saved" in err.splitlines()[-1]
    snapshot, damage = directory.load(run)
    assert (snapshot.counters.step >= 1500, damage, load_agent("run").weights.step) == (
        True,
        None,
        1500,
    )
    assert cli(*keys, "steps=3000")[0] == cli(*keys, "steps=3000", "out=whole")[0] == 0
    assert load_agent("run").fingerprint == load_agent(str(whole)).fingerprint


def test_a_second_trainer_is_refused(refused, tiny, keys, tmp_path, capsys):
    def second(report):
        if report.counters.updates == 3:
            before = contents(tmp_path)
            capsys.readouterr()  # what the first has said
            refusals.append(refused(*keys))
            assert contents(tmp_path) == before

    refusals = []
    run_loop(tiny("run"), second)
    assert "another trainer is running in run" in refusals[0]
    assert directory.load(tmp_path / "run")[0].counters.step == 1500


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("board=3x3", "its board is 2x2, not 3x3"),
        ("network.layers=2 network.width=5", "width is 4, not 5, and its network.layers is 1, not"),
        ("seed=5", "its seed is 0, not 5"),
        ("init=juno", "its init is unset, not juno"),
    ],
)
def test_resuming_as_something_else_names_the_difference(refused, keys, run, change, cause):
    before = contents(run)
    assert cause in refused(*keys, *change.split())
    assert contents(run) == before


def test_checkpoints_without_a_state_are_not_trained_over(refused, keys, make_run):
    make_run()
    assert "has checkpoints but no state" in refused(*keys)


def test_a_loss_that_is_not_finite_is_never_saved(cli, keys, run):
    before = (run / directory.STATE).read_bytes(), list_checkpoints(run)
    status, _, err = cli(*keys, "steps=3000", "ppo.value_weight=1e300")
    assert status == 2
    assert "the loss is not finite after step 1,500, so that update was not saved" in err
    assert ((run / directory.STATE).read_bytes(), list_checkpoints(run)) == before
    assert cli(*keys, "steps=3000")[0] == 0

"""Whatever a released program may have imported or named is still where it was."""

import inspect
import re
import subprocess
import sys
import tomllib
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
GROUPS = {"console_scripts": PROJECT["scripts"]} | PROJECT["entry-points"]
MANUAL = "\n".join(
    page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
)

# Each name that the manual has ever had, with its documented arguments. Only ever add to this.
RELEASED = {
    "doublecross.env": """
        Agent Positions(rows,cols,lines,lead) Board(rows,cols) Board.parse Board.num_lines
        Board.num_boxes Games(board,count) Games.play(moves,which) Games.positions(which)
        Games.reset(which) Games.from_positions(positions,mover) Games.copy(which) FailedError
        parse_move(board,text) format_move(board,line) parse_moves(board,text)
        parse_position(board,text) format_position(lines) render_text(games,game)
        DoublecrossError NotationError IllegalMoveError BudgetError Solver(budget,table_megabytes)
        observe_features(positions)
        Solver.value(board,lines) Solver.best_lines(board,lines) Solver.move_values(board,lines)
    """,
    "doublecross.env.aec": "DotsAndBoxesAECEnv(rows,cols,reward,strict,render_mode)",
    "doublecross.env.sb3": "DotsAndBoxesVecEnv(num_envs) DotsAndBoxesVecEnv.set_opponent(opponent)",
    "doublecross.agents": "load_agent(spec) Closable HasBatchSize HasProbabilities",
    "doublecross.agents.network": """
        Network(shape) Network.judge Network.version Network.muon_parameters JointNetwork
        NetworkShape WinGraph WinGraph.extra_count WinGraph.extra_features(tables,lines,lead)
    """,
    "doublecross.arena": """
        play_match(a,b,games,board,seed) load_exam(path) take_exam(agent,questions,seed)
        MatchResult.games MatchResult.wins MatchResult.draws MatchResult.losses MatchResult.score
        MatchResult.margin Check Ladder LadderConfig Revision Sprt(elo0,elo1,alpha,beta) Standings
        play_tournament(players,games,board,seed,gauntlet,openings,sprt,out,workers,move_time,
            start_time,habits)
        build_ladder(runs,out,config,seed,workers,board) Ladder.load
        check_ladder(ladder,games,seed,workers)
        revise_ladder(ladder,out,replace,retune,runs,games,strict,seed,workers,board,levels)
    """,
    "doublecross.training": """
        train(config,progress,should_stop,on_metrics) TrainConfig(out) PPOConfig TeacherConfig
        OpponentsConfig Summary summarize_sweep(sweep,against,games,seed,out,workers,progress)
        CurriculumConfig(enabled,games) EvaluationConfig StoppedError TrainResult
        ImitateConfig(games,players,agent,bundle) StyleConfig(reward,weight)
        probe_bot(bot,out,minutes,games,board,seed,progress,should_stop) Probe
    """,
    "doublecross.export": """
        export_bundle(ladder,out,progress) Exported export_bundles(ladders,out,progress)
        compare_releases(old,new,games,seed,out,workers,progress)
        fit_players(logs,bundle,out,progress,columns,encoding,skip_bad_rows)
        export_networks(players,out,board,games,seed,workers,progress)
    """,
    "doublecross.pipeline": """
        run_pipeline(config,ladder,progress,should_stop,curriculum) PipelineResult
    """,
    "doublecross.export.runtime": """
        load_bundle(directory) Bundle.move(bot,lines,lead,seed,search)
        Bundle.probabilities(bot,lines,lead,search) Bundle.analyze(lines,lead)
        Bot BundleError MoveError Bundle.close Bundle.has_coach Bundle.evaluate(lines,lead)
        Bundle.review(moves) Bundle.next_level(results)
    """,
}
RELEASED_ENTRY_POINTS = {
    "console_scripts": {"doublecross"},
    "doublecross.opponents": {"resolve"},
    "doublecross.agent_specs": {"bundle", "ladder"},
    "doublecross.game_stores": {"records"},
    "doublecross.architectures": {"chain-graph", "joint-graph", "win-graph"},
}


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_keeps_its_place_and_its_arguments(module):
    for name, listed in re.findall(r"([\w.]+)(?:\((.*?)\))?", RELEASED[module], re.S):
        found = resolve_name(f"{module}:{name}")
        if arguments := re.findall(r"\w+", listed):
            taken = [each for each in inspect.signature(found).parameters if each != "self"]
            assert taken[: len(arguments)] == arguments, name


def test_every_name_in_the_manual_can_be_imported():
    names = set(re.findall(r"\bdoublecross(?:\.\w+)+", MANUAL)) - GROUPS.keys()
    for module, listed in re.findall(r"^from (doublecross\.\S+) import (.+)", MANUAL, re.M):
        names |= {f"{module}:{name}" for name in listed.split(", ")}
    assert {"doublecross.env.aec", "doublecross.training:train"} <= names
    for name in names:
        resolve_name(name)


@pytest.mark.parametrize("group", GROUPS | RELEASED_ENTRY_POINTS)
def test_every_entry_point_resolves(group):
    assert GROUPS[group].keys() >= RELEASED_ENTRY_POINTS.get(group, set())
    for name, target in GROUPS[group].items():
        assert entry_points(group=group)[name].load() is resolve_name(target)


def test_the_command_line_runs_as_a_module():
    command = [sys.executable, "-m", "doublecross.scripts", "--version"]
    assert subprocess.check_output(command, text=True).startswith("doublecross ")

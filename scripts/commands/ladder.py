"""Pick a ladder's levels from training runs and rate them; or revise a ladder, or check one."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doublecross.agents.specs import resolve, user_path
from doublecross.arena.ladder.check import check_ladder
from doublecross.arena.ladder.config import PRESETS, LadderConfig
from doublecross.arena.ladder.directory import MIN_TEMPERATURE, Ladder
from doublecross.arena.ladder.specs import SHIPPED, open_ladder
from doublecross.arena.matches.workers import Workers
from doublecross.env.errors import DoublecrossError, quote
from doublecross.scripts.flags import Parser
from doublecross.scripts.hydra.ladder_file import read_ladder_config
from doublecross.scripts.output.ladder import print_check, print_ladder
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import print_json
from doublecross.scripts.statuses import FailedError
from doublecross.storage import write_atomically

if TYPE_CHECKING:
    from doublecross.arena.ladder.calibration import Calibration, Draft
    from doublecross.arena.ladder.selection.candidates import Candidate


def run(arguments: list[str]) -> None:
    args = _parse(arguments)
    if args.check:
        _check(args, open_ladder(args.runs[0] if args.runs else SHIPPED))
        return
    runs, out = [user_path(run) for run in args.runs], user_path(args.out)
    if args.replace or args.retune:
        _revise(args, open_ladder(args.old or args.out), runs, out)
        return
    config = read_ladder_config(user_path(args.config)) if args.config else LadderConfig()
    if args.preset:
        config = replace(config, preset=args.preset, targets=None)
    config = _scaled(config, args.games or config.rating_games, args.strict)
    ladder = calibrate(lambda job: job.build(runs, out), config, args.seed, args.workers)
    print_json(ladder.to_json()) if args.json else print_ladder(ladder)


def calibrate(
    make: Callable[["Calibration"], "Draft"], config: LadderConfig, seed: int, cores: int | None
) -> Ladder:
    """Make a ladder, say what it misses, and write it with its report."""
    from doublecross.arena.ladder.calibration import Calibration
    from doublecross.arena.ladder.report.page import REPORT, render_report

    with Workers(cores) as workers, stage("ladder") as progress:
        draft = make(Calibration(config, seed, workers, progress))
    ladder = draft.ladder
    _own_up(ladder, config.strict, ", so nothing was written")
    report = render_report(ladder)
    ladder.save(draft.files)
    for name, data in report.items():
        write_atomically(ladder.directory / name, data)
    say(f"Wrote the ladder to {ladder.directory}; its report is {ladder.directory / REPORT}")
    return ladder


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("ladder", __doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's directory, or a sweep's")
    parser.add_argument("--out", metavar="DIR", help="where to write the ladder")
    games = LadderConfig.rating_games
    parser.add_games(8, f"games a pair behind the figures; selection scales with it ({games})")
    parser.add_argument("--preset", type=str.lower, choices=PRESETS, help="the targets (anchored)")
    parser.add_argument("--config", metavar="FILE", help="names, targets and limits, in YAML")
    parser.add_argument("--strict", action="store_true", help="fail if a level misses its target")
    part = parser.add_argument_group("changing some levels of a ladder, and no others")
    part.add_argument(
        "--replace", action="append", default=[], metavar="NAME=SPEC", help="give a level this bot"
    )
    part.add_argument(
        "--retune",
        action="append",
        default=[],
        metavar="NAME",
        help="choose a level again, from the ladder's own networks and any RUN",
    )
    part.add_argument("--from", dest="old", metavar="LADDER", help="the ladder (the one in --out)")
    parser.add_argument_group("checking a ladder").add_argument(
        "--check", action="store_true", help="in place of RUN, give a LADDER (shipped)"
    )
    args = parser.parse_intermixed_args(arguments)

    revising, configured = args.replace or args.retune, args.preset or args.config
    if args.check:
        args.runs += [args.out] if args.out else []
        if len(args.runs) > 1 or revising or configured or args.old:
            parser.error("--check takes one ladder, and changes nothing")
    elif not args.out:
        parser.error("expected --out DIR, for the ladder")
    elif revising and configured:
        parser.error("a revised ladder keeps its settings, so it takes no --preset or --config")
    elif revising and args.runs and not args.retune:
        parser.error("RUN goes with --retune; --replace takes NAME=SPEC")
    elif not revising and (args.old or not args.runs):
        parser.error("expected a RUN; or, to change a ladder, --replace or --retune")
    return args


def _scaled(config: LadderConfig, games: int, strict: bool) -> LadderConfig:
    counts: dict[str, Any] = {
        key: max(getattr(config, key) * games // config.rating_games, 2)
        for key in ("survey_games", "tuning_games", "rating_games")
    }
    return replace(config, strict=strict or config.strict, **counts)


def _revise(args: Namespace, old: Ladder, runs: list[Path], out: Path) -> None:
    given = [text.partition("=") for text in args.replace]
    retuned = [old.require(name).name for names in args.retune for name in names.split(",")]
    named = [*retuned, *(old.require(name).name for name, _, _ in given)]
    if len(set(named)) < len(named):
        raise DoublecrossError(f"{max(named, key=named.count)} is to be changed twice")
    replaced = {old.require(name).name: _bot(name, spec) for name, _, spec in given}

    names, targets = [lv.name for lv in old.levels], [lv.target for lv in old.levels]
    config = LadderConfig(**asdict(old.criteria), names=names, targets=targets)
    games = args.games or min(pair["games"] for pair in old.pairs.values())
    new = calibrate(
        lambda job: job.revise(old, out, replaced, retuned, runs),
        _scaled(config, games, args.strict),
        args.seed,
        args.workers,
    )
    changes = {
        level.name: "identical" if level.fingerprint == before.fingerprint else "changed"
        for before, level in zip(old.levels, new.levels, strict=True)
    }
    print_json(new.to_json() | {"changes": changes}) if args.json else print_ladder(new, changes)


def _bot(name: str, spec: str) -> "Candidate":
    from doublecross.agents.network.agent import NeuralAgent
    from doublecross.arena.ladder.selection.candidates import Candidate

    if not spec.strip():
        raise DoublecrossError(f"--replace takes NAME=SPEC, got {quote(name)}")
    player = resolve(spec)
    if not isinstance(player.agent, NeuralAgent) or player.agent.temperature < MIN_TEMPERATURE:
        raise DoublecrossError(
            f"a level is a checkpoint at a temperature of {MIN_TEMPERATURE} or more, "
            f"and {spec} is {player}"
        )
    say(f"{spec} is {player}")
    return Candidate(player.agent, Path(spec.partition(",temperature")[0]).name)


def _check(args: Namespace, ladder: Ladder) -> None:
    with Workers(args.workers) as workers, stage("check") as progress:
        games = args.games or LadderConfig.rating_games
        check = check_ladder(ladder, games, args.seed, workers, progress)
    print_json({"passed": check.passed} | asdict(check)) if args.json else print_check(check)
    if changed := [name for name, faults in check.faults.items() if faults]:
        raise FailedError(f"the ladder is not what was rated: see {', '.join(changed)}")
    _own_up(ladder, args.strict, "")


def _own_up(ladder: Ladder, strict: bool, consequence: str) -> None:
    for level in ladder.levels:
        for miss in level.misses:
            say(f"Missed: {level.name} {miss['problem']}. To mend it, {miss['advice']}.")
    if strict and (missed := [level.name for level in ladder.levels if not level.target_met]):
        raise FailedError(f"off target in strict mode{consequence}: {', '.join(missed)}")

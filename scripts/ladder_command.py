"""Pick eight levels from the checkpoints of training runs, and rate them on fresh games."""

from collections.abc import Sequence
from pathlib import Path

from doublecross.agents.specs import user_path
from doublecross.arena.ladder import Ladder
from doublecross.arena.ladder_config import LadderConfig
from doublecross.scripts.flags import Parser
from doublecross.scripts.progress import say, stage
from doublecross.scripts.tables import print_json, print_ladder


def run(arguments: list[str]) -> None:
    defaults = LadderConfig()
    parser = Parser("ladder", __doc__)
    parser.add_argument("runs", nargs="+", metavar="RUN", type=user_path, help="a run's directory")
    parser.add_argument("--out", required=True, metavar="DIR", type=user_path, help="the ladder")
    parser.add_games(
        defaults.rating_games, 8, "games a pair behind the ratings; selection scales with it"
    )
    args = parser.parse_intermixed_args(arguments)

    config = LadderConfig(
        survey_games=args.games * defaults.survey_games // defaults.rating_games,
        tuning_games=args.games * defaults.tuning_games // defaults.rating_games,
        rating_games=args.games,
    )
    ladder = build(args.runs, args.out, config, args.seed)
    (print_json if args.json else print_ladder)(ladder.to_json())


def build(runs: Sequence[Path], out: Path, config: LadderConfig, seed: int) -> Ladder:
    from doublecross.arena.calibration import calibrate

    with stage("ladder") as progress:
        ladder = calibrate(runs, out, config, seed, progress)
    say(f"Wrote the ladder to {out}")
    if missed := [level.name for level in ladder.levels if not level.target_met]:
        say(f"Off target: {', '.join(missed)}. Train for longer, or calibrate on more games.")
    return ladder

"""`doublecross pipeline`: train, calibrate and export."""

from doublecross.agents.specs import user_path
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.configs.schema import Config
from doublecross.scripts.commands import export as export_command
from doublecross.scripts.commands import ladder as ladder_command
from doublecross.scripts.commands import train as train_command
from doublecross.scripts.hydra.app import launch
from doublecross.scripts.output.ladder import print_ladder
from doublecross.storage import Document


def run(arguments: list[str]) -> None:
    launch("pipeline", arguments, _build, _show)


def _build(config: Config) -> Document | None:
    from doublecross.export.bundle import BUNDLE

    out = user_path(config.out)
    LADDER.check_destination(out / "ladder")  # now, and not after hours of training
    BUNDLE.check_destination(out / "bundle")
    trained = train_command.build(config)
    if trained is None:
        return None
    ladder = ladder_command.calibrate(
        lambda job: job.build([out], out / "ladder"), config.ladder, config.seed, None
    )
    bundle = export_command.build(ladder, out / "bundle")
    return {
        "train": trained,
        "ladder": ladder.to_json(),
        "bundle": bundle,
        "score": trained["score"],
    }


def _show(result: Document) -> None:
    print(train_command.summary(result["train"]))
    print(export_command.summary(result["bundle"]), end="\n\n")
    print_ladder(Ladder.load(user_path(result["train"]["out"]) / "ladder"))

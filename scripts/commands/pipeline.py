"""`doublecross pipeline`: train, calibrate and export."""

from doublecross import pipeline
from doublecross.arena.ladder.directory import Ladder
from doublecross.configs.schema import Config
from doublecross.scripts import signals
from doublecross.scripts.hydra.app import launch
from doublecross.scripts.output.ladder import print_ladders
from doublecross.scripts.output.progress import stages
from doublecross.scripts.output.summaries import print_exported, print_trained
from doublecross.storage import Document, user_path


def run(arguments: list[str]) -> None:
    launch("pipeline", arguments, _run, _show)


def _run(config: Config) -> "pipeline.PipelineResult | None":
    with stages(user_path(config.out).name) as show:

        def progress(status: str, done: float) -> None:
            stage, _, doing = status.partition(": ")
            # Only a trainer has something to save.
            if stage not in ("people", "train", "curriculum"):
                signals.lose_patience()
            show(stage, doing, done)

        return pipeline.run_pipeline(
            config,
            config.ladder,
            curriculum=config.curriculum,
            progress=progress,
            should_stop=signals.stop_requested,
        )


def _show(result: Document) -> None:
    print_trained(result["train"])
    for made in result["boards"].values():
        print_exported(made["bundle"])
    print()
    print_ladders([Ladder.load(user_path(made["ladder"])) for made in result["boards"].values()])

"""`doublecross train`: self-play PPO."""

from typing import TYPE_CHECKING

from doublecross.agents.runs import checkpoint_path
from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.agents.specs import user_path
from doublecross.agents.storage import Document
from doublecross.configs.schema import Config
from doublecross.scripts.hydra_app import launch
from doublecross.scripts.progress import stage

if TYPE_CHECKING:
    from doublecross.training.trainer import Report


def run(arguments: list[str]) -> None:
    launch("train", arguments, build, lambda result: print(summary(result)))


def build(config: Config) -> Document:
    from doublecross.training.trainer import train

    with stage("train") as progress:
        report = train(config, lambda report: progress(_status(report), report.done))
    out, counters = user_path(config.out), report.counters
    return {
        "out": str(out),
        "checkpoint": str(checkpoint_path(out, counters.checkpoint_step)),
        "steps": counters.step,
        "seconds": round(counters.seconds, 1),
        "games": config.evaluation.games,
        "wins": {name: report.scalars[f"wins/{name}"] for name in YARDSTICKS},
    }


def summary(result: Document) -> str:
    wins = ", ".join(f"{SCRIPTED[name].name} {share:.0%}" for name, share in result["wins"].items())
    return (
        f"Trained {result['out']} for {result['steps']:,} steps in {result['seconds']:.0f} s. "
        f"Wins in {result['games']} games each: {wins}."
    )


def _status(report: "Report") -> str:
    scalars = report.scalars
    return (
        f"{report.counters.step:,} steps, {scalars['speed/moves_per_second']:,.0f}/s, "
        f"beats Hard {scalars['wins/hard']:.0%}"
    )

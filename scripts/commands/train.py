"""`doublecross train`: self-play PPO."""

from typing import TYPE_CHECKING

from doublecross.agents.runs import checkpoint_path
from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.agents.specs import user_path
from doublecross.configs.schema import Config
from doublecross.scripts import signals
from doublecross.scripts.hydra.app import launch
from doublecross.scripts.output.progress import stage
from doublecross.storage import Document

if TYPE_CHECKING:
    from doublecross.training.trainer import Report


def run(arguments: list[str]) -> None:
    launch("train", arguments, build, lambda result: print(summary(result)))


def build(config: Config) -> Document | None:
    from doublecross.training.trainer import train

    out = user_path(config.out)
    with stage("train", out.name) as progress, signals.patience(True):
        report = train(config, lambda now: progress(_status(now), now.done), signals.stop_requested)
    if report is None:
        return None
    counters = report.counters
    if report.done < 1 or signals.stop_requested():
        raise signals.stopped(f"saved {out} at step {counters.step:,}; the same out resumes it")
    return {
        "out": str(out),
        "checkpoint": str(checkpoint_path(out, counters.checkpoint_step)),
        "steps": counters.step,
        "seconds": round(counters.seconds, 1),
        "games": config.evaluation.games,
        "wins": {name: report.scalars[f"wins/{name}"] for name in YARDSTICKS},
        "score": report.scalars[config.evaluation.score.lower()],
    }


def summary(result: Document) -> str:
    wins = ", ".join(f"{SCRIPTED[name].name} {share:.0%}" for name, share in result["wins"].items())
    return (
        f"Trained {result['out']} for {result['steps']:,} steps in {result['seconds']:.0f} s. "
        f"Wins in {result['games']} games each: {wins}."
    )


def _status(report: "Report") -> str:
    scalars = report.scalars
    status = f"{report.counters.step:,} steps, {scalars['speed/moves_per_second']:,.0f}/s"
    return f"{status}, beats Hard {scalars['wins/hard']:.0%}" if "wins/hard" in scalars else status

"""`doublecross train`: self-play PPO."""

from doublecross import training
from doublecross.configs.schema import Config
from doublecross.scripts import signals
from doublecross.scripts.hydra.app import launch
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.summaries import print_trained
from doublecross.storage import user_path


def run(arguments: list[str]) -> None:
    launch("train", arguments, _train, print_trained)


def _train(config: Config) -> "training.TrainResult":
    with stage("train", user_path(config.out).name) as progress:
        return training.train(config, progress=progress, should_stop=signals.stop_requested)

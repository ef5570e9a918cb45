from .config import EvaluationConfig as EvaluationConfig
from .config import OpponentsConfig as OpponentsConfig
from .config import PPOConfig as PPOConfig
from .config import TeacherConfig as TeacherConfig
from .config import TrainConfig as TrainConfig
from .trainer import StoppedError as StoppedError
from .trainer import TrainResult as TrainResult
from .trainer import train as train

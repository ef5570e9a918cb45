from .stages import PipelineResult as PipelineResult
from .stages import run_pipeline as run_pipeline

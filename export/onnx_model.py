"""One bot as one self-contained ONNX model: raw lines in, probabilities and `win` out."""

import logging
import warnings
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.func import functional_call

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.base import new_network, probabilities
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.forward import chance_of_winning
from doublecross.agents.network.shape import Shape
from doublecross.env import Board
from doublecross.storage import Tensors

# The oldest that torch's exporter writes; onnxruntime 1.20 loads both.
OPSET, IR_VERSION = 18, 8


def to_onnx(agent: NeuralAgent, board: Board) -> bytes:
    """Serialise a bot for one board, with its temperature baked in."""
    model = onnx.load_from_string(_template(agent.weights.shape, board))
    constants = _constants(agent)
    used = {name for node in model.graph.node for name in node.input}  # some heads are not
    for name in [value.name for value in model.graph.input[2:] if value.name in used]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(constants[name], name))
    del model.graph.input[2:]
    onnx.checker.check_model(model, full_check=True)
    data: bytes = model.SerializeToString()
    return data


def refilled(other: bytes, agent: NeuralAgent) -> bytes:
    """The same, from the model of another bot of its shape. That spares the tracing."""
    model, constants = onnx.load_from_string(other), _constants(agent)
    for tensor in model.graph.initializer:
        if tensor.name in constants:
            tensor.CopyFrom(onnx.numpy_helper.from_array(constants[tensor.name], tensor.name))
    data: bytes = model.SerializeToString()
    return data


def mix_models(parts: Sequence[tuple[bytes, float]]) -> bytes:
    """One model whose outputs are the means of these models', each with its share."""
    mixed = onnx.load_from_string(parts[0][0])
    graph, make = mixed.graph, onnx.helper.make_node
    del graph.node[:], graph.initializer[:]
    inputs, outputs = ([value.name for value in each] for each in (graph.input, graph.output))
    for number, (data, share) in enumerate(parts):
        own = f"part{number}/"
        part = onnx.compose.add_prefix(onnx.load_from_string(data), own).graph
        weight = onnx.numpy_helper.from_array(np.array(share, np.float32), f"{own}share")
        graph.initializer.extend([*part.initializer, weight])
        graph.node.extend(
            [*(make("Identity", [name], [own + name]) for name in inputs), *part.node]
        )
        graph.node.extend(make("Mul", [own + n, weight.name], [f"{own}{n}/share"]) for n in outputs)
    for name in outputs:
        graph.node.append(make("Sum", [f"part{n}/{name}/share" for n in range(len(parts))], [name]))
    onnx.checker.check_model(mixed, full_check=True)
    model: bytes = mixed.SerializeToString()
    return model


def _constants(agent: NeuralAgent) -> Tensors:
    return agent.weights.tensors | {"temperature": np.array(agent.temperature, np.float32)}


class _Bot(nn.Module):
    """What a model computes."""

    def __init__(self, shape: Shape, board: Board) -> None:
        super().__init__()
        self.network, self.tables = new_network(shape), geometry(board, torch.device("cpu"))

    def forward(self, lines: Tensor, lead: Tensor, temperature: Tensor) -> tuple[Tensor, Tensor]:
        judged = self.network(self.tables, self.network.describe(self.tables, lines, lead))
        probs = probabilities(judged.logits, lines, temperature)
        return probs, chance_of_winning(judged, lines, lead)


class _Policy(nn.Module):
    """The same, with the weights as inputs."""

    def __init__(self, shape: Shape, board: Board) -> None:
        super().__init__()
        bot = _Bot(shape, board)
        self.example = dict(bot.network.state_dict())
        # Not a submodule, or the exporter would store its parameters.
        self.run = partial(functional_call, bot)

    def forward(
        self, lines: Tensor, lead: Tensor, temperature: Tensor, weights: list[Tensor]
    ) -> Any:
        named = {f"network.{name}": each for name, each in zip(self.example, weights, strict=True)}
        return self.run(named, (lines, lead, temperature))


@cache
def _template(shape: Shape, board: Board) -> bytes:
    """Trace the graph once for all the bots of one size: tracing is nearly the whole cost."""
    policy = _Policy(shape, board).eval()
    weights, batch = list(policy.example.values()), {0: torch.export.Dim("N")}
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)  # it warns of optional packages that this model has no use for
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                policy,
                # An example batch of 1 would be taken for a constant.
                (torch.zeros(3, board.num_lines), torch.zeros(3), torch.tensor(1.0), weights),
                input_names=["lines", "lead", "temperature", *policy.example],
                output_names=["probs", "win"],
                dynamic_shapes=(batch, batch, None, [None] * len(weights)),
                opset_version=OPSET,
                external_data=False,
                verbose=False,
            )
    finally:
        log.setLevel(level)
    assert program is not None
    model = program.model_proto
    model.ir_version = IR_VERSION
    graph = model.graph
    del graph.value_info[:]
    for value in (*graph.input[:2], *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "N"
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:  # the exporter's notes hold source paths from the exporting machine
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    data: bytes = model.SerializeToString()
    return data

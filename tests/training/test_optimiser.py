import copy

import pytest
import torch
from torch import nn

from doublecross.agents.network.base import new_network
from doublecross.agents.network.shape import Shape
from doublecross.env import DoublecrossError
from doublecross.training.optimiser import Optimiser


class Stack(nn.Sequential):
    def muon_parameters(self):
        return [self[index].weight for index in (1, 2, 3)]


def for_muon(network):
    moments = Optimiser(network, {}, bfloat16=False).moments()
    return {name for name, _ in network.named_parameters() if f"step/{name}" not in moments}


def make():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        layers = [nn.Linear(a, b) for a, b in [(3, 32), (32, 64), (64, 32), (32, 64), (64, 1)]]
        return Stack(*layers), torch.randn(5, 100, 3)


def backward(network, inputs):
    for layer in network:
        inputs = layer(inputs).tanh()
    (inputs - 0.5).square().sum().backward()


@pytest.mark.parametrize("bfloat16", [False, True])
def test_it_steps_as_torchs_own_muon_and_adam_do(bfloat16):
    network, batches = make()
    start, theirs = copy.deepcopy(network), copy.deepcopy(network)
    hidden = [layer.weight for layer in [*theirs][1:4]]
    others = [p for p in theirs.parameters() if not any(p is matrix for matrix in hidden)]
    peers = torch.optim.Muon(hidden, 2e-3, 0.5), torch.optim.Adam(others, 1e-3, (0.9, 0.99), 1e-6)
    optimiser = Optimiser(network, {}, bfloat16)
    for inputs in batches:
        backward(network, inputs)
        optimiser.step(optimiser.take_gradient(), *torch.tensor([1e-3, 2e-3]), 0.5)
        backward(theirs, inputs)
        for peer in peers:
            peer.step()
            peer.zero_grad()
    for before, a, b in zip(*(n.parameters() for n in (start, network, theirs)), strict=True):
        assert (a - b).norm() < 0.25 * (before - b).norm()


def test_its_moments_are_all_that_it_needs_to_go_on():
    ends = []
    for restart in (False, True):
        network, batches = make()
        optimiser = Optimiser(network, {}, bfloat16=False)
        for inputs in batches:
            backward(network, inputs)
            optimiser.step(optimiser.take_gradient(), *torch.tensor([1e-3, 2e-3]), 0.5)
            if restart:
                optimiser = Optimiser(network, optimiser.moments(), bfloat16=False)
        ends.append(nn.utils.parameters_to_vector(network.parameters()))
    assert torch.equal(*ends)


def test_the_network_says_what_muon_trains_whatever_the_shapes():
    network = Stack(nn.Linear(64, 64), nn.Linear(64, 4), nn.Linear(4, 4), nn.Linear(4, 64))
    assert for_muon(network) == {"1.weight", "2.weight", "3.weight"}
    for wrong in (network[1].bias, nn.Linear(4, 4).weight, network[1]):
        network.muon_parameters = lambda wrong=wrong: [wrong]
        with pytest.raises(DoublecrossError, match="own two-dimensional parameters"):
            for_muon(network)


@pytest.mark.parametrize("architecture", ["joint-graph", "chain-graph"])
@pytest.mark.parametrize(("width", "global_width"), [(48, 48), (32, 4), (8, 8)])
def test_stored_runs_keep_their_optimisers(architecture, width, global_width):
    network = new_network(Shape(width, 2, global_width, architecture))
    shapes = {name: each.shape for name, each in network.named_parameters()}
    assert for_muon(network) == {n for n, s in shapes.items() if len(s) == 2 and min(s) >= 28}

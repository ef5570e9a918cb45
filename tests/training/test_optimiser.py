import copy

import torch
from torch import nn

from doublecross.training.optimiser import Optimiser


def make():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        layers = [nn.Linear(a, b) for a, b in [(3, 32), (32, 64), (64, 32), (32, 64), (64, 1)]]
        return nn.Sequential(*layers), torch.randn(5, 100, 3)


def backward(network, inputs):
    for layer in network:
        inputs = layer(inputs).tanh()
    (inputs - 0.5).square().sum().backward()


def test_it_steps_as_torchs_own_muon_and_adam_do():
    network, batches = make()
    start, theirs = copy.deepcopy(network), copy.deepcopy(network)
    hidden = [layer.weight for layer in theirs[1:4]]
    others = [p for p in theirs.parameters() if not any(p is matrix for matrix in hidden)]
    peers = torch.optim.Muon(hidden, 2e-3, 0.5), torch.optim.Adam(others, 1e-3, (0.9, 0.99), 1e-6)
    optimiser = Optimiser(network, {}, mixed=True)
    for inputs in batches:
        backward(network, inputs)
        optimiser.step(1e-3, 2e-3, 0.5)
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
        optimiser = Optimiser(network, {}, mixed=False)
        for inputs in batches:
            backward(network, inputs)
            optimiser.step(1e-3, 2e-3, 0.5)
            if restart:
                optimiser = Optimiser(network, optimiser.moments(), mixed=False)
        ends.append(nn.utils.parameters_to_vector(network.parameters()))
    assert torch.equal(*ends)

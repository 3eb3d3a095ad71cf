import pytest

torch = pytest.importorskip("torch")

from lmdbench_baselines.prize_net.training.soap import Soap  # noqa: E402

STEPS, RATE = 200, 0.05


def error_after(make_step):
    """Fit a linear layer to inputs that are nearly the same, as the network's are."""
    torch.manual_seed(0)
    inputs = torch.randn(500, 1) + 0.05 * torch.randn(500, 8)
    targets = inputs @ torch.randn(8, 3) + 0.5
    layer = torch.nn.Linear(8, 3)
    step = make_step(layer.parameters())
    for number in range(STEPS):
        layer.zero_grad()
        error = (layer(inputs) - targets).square().mean()
        error.backward()
        step(RATE * (1 - number / STEPS))
    return error.item()


def adam(parameters):
    optimiser = torch.optim.Adam(parameters)

    def step(rate):
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()

    return step


def test_it_fits_correlated_inputs_far_better_than_adam():
    assert error_after(lambda parameters: Soap(parameters).step) < 0.1 * error_after(adam)

"""SOAP, the optimiser of Vyas and others (2024): Adam, in the axes of each layer's gradients.

The network's inputs are strongly correlated, so plain Adam needs many more epochs for a worse fit.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM, MEMORY = 0.95, 0.99
STEPS_PER_TURN = 20  # The axes change slowly, and take long to find.
WEIGHT_DECAY = 0.01


class Soap:
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self._matrices = [_Matrix(parameter) for parameter in parameters]
        self._steps = 0

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Move the parameters against their gradients."""
        turning = self._steps < STEPS_PER_TURN or self._steps % STEPS_PER_TURN == 0
        self._steps += 1
        unbias = (1 - MEMORY**self._steps) ** 0.5 / (1 - MOMENTUM**self._steps)
        for matrix in self._matrices:
            matrix.parameter.mul_(1 - learning_rate * WEIGHT_DECAY)
            matrix.parameter.sub_(matrix.direction(turning), alpha=learning_rate * unbias)


class _Matrix:
    """A parameter, and the running means of its gradient. A vector counts as one column."""

    def __init__(self, parameter: Tensor) -> None:
        self.parameter = parameter
        shape = len(parameter), parameter.numel() // len(parameter)
        self._mean, self._square = parameter.new_zeros(shape), parameter.new_zeros(shape)
        self._products = [parameter.new_zeros(side, side) for side in shape]
        self._axes = [torch.eye(side).to(parameter) for side in shape]

    def direction(self, turning: bool) -> Tensor:
        assert self.parameter.grad is not None
        gradient = self.parameter.grad.view_as(self._mean)
        for product, side in zip(self._products, (gradient, gradient.T), strict=True):
            product.addmm_(side, side.T, beta=MEMORY, alpha=1 - MEMORY)
        if turning:
            self._turn()
        left, right = self._axes
        self._mean.lerp_(gradient, 1 - MOMENTUM)
        self._square.lerp_((left.T @ gradient @ right).square(), 1 - MEMORY)
        turned = (left.T @ self._mean @ right) / (self._square.sqrt() + 1e-8)
        return (left @ turned @ right.T).view_as(self.parameter)

    def _turn(self) -> None:
        """Take the products' eigenvectors as the axes, and carry the mean squares over to them."""
        found = (torch.linalg.eigh(each.cpu().double()).eigenvectors for each in self._products)
        axes = [each.to(self.parameter) for each in found]
        left, right = ((old.T @ new).square() for old, new in zip(self._axes, axes, strict=True))
        self._axes, self._square = axes, left.T @ self._square @ right

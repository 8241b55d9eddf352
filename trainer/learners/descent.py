"""Gradient descent for small matrices: Adam, run in the eigenbasis of each one's gradients.

This is SOAP (Vyas and others, 2024). The networks' inputs are strongly correlated, and rotating
that away lets them learn from several times fewer dialogues than plain Adam needs.
"""

import numpy as np
from numpy.typing import NDArray

MOMENTUM, MEMORY = 0.9, 0.98
REFRESH = 10  # steps between changes of basis


class Descent:
    """Turns the gradients of a stack of matrices into steps of about unit size."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._mean, self._square = np.zeros(shape), np.zeros(shape)
        *stack, rows, columns = shape
        self._row_spread = np.zeros((*stack, rows, rows))
        self._column_spread = np.zeros((*stack, columns, columns))
        self._steps = 0

    def step(self, gradient: NDArray[np.float64]) -> NDArray[np.float64]:
        self._row_spread += (1 - MEMORY) * (gradient @ gradient.mT - self._row_spread)
        self._column_spread += (1 - MEMORY) * (gradient.mT @ gradient - self._column_spread)
        if self._steps % REFRESH == 0:
            spreads = self._row_spread, self._column_spread
            self._bases = [np.linalg.eigh(spread).eigenvectors for spread in spreads]
        self._steps += 1
        left, right = self._bases
        self._mean += (1 - MOMENTUM) * (gradient - self._mean)
        self._square += (1 - MEMORY) * ((left.mT @ gradient @ right) ** 2 - self._square)
        mean = left.mT @ self._mean @ right / (1 - MOMENTUM**self._steps)
        size = np.sqrt(self._square / (1 - MEMORY**self._steps)) + 1e-3
        step: NDArray[np.float64] = left @ np.clip(mean / size, -1, 1) @ right.mT
        return step

"""Gradient descent for small matrices: Adam, run in the eigenbasis of each one's gradients.

This is SOAP (Vyas and others, 2024). The networks' inputs are strongly correlated, and rotating
that away lets them learn from several times fewer dialogues than plain Adam needs.
"""

import numpy as np
from numpy.typing import NDArray

MOMENTUM, MEMORY = 0.9, 0.98
REFRESH = 10  # steps between changes of basis


class Descent:
    """Turns the gradients of a stack of square matrices into steps of about unit size."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._mean, self._square = np.zeros(shape), np.zeros(shape)
        self._spreads = np.zeros((2, *shape))  # of the rows, and of the columns
        self._steps = 0

    def step(self, gradient: NDArray[np.float64]) -> NDArray[np.float64]:
        spreads = np.stack([gradient @ gradient.mT, gradient.mT @ gradient])
        self._spreads += (1 - MEMORY) * (spreads - self._spreads)
        if self._steps % REFRESH == 0:
            self._bases = np.linalg.eigh(self._spreads).eigenvectors
        self._steps += 1
        left, right = self._bases
        self._mean += (1 - MOMENTUM) * (gradient - self._mean)
        self._square += (1 - MEMORY) * ((left.mT @ gradient @ right) ** 2 - self._square)
        mean = left.mT @ self._mean @ right / (1 - MOMENTUM**self._steps)
        size = np.sqrt(self._square / (1 - MEMORY**self._steps)) + 1e-3
        step: NDArray[np.float64] = left @ np.clip(mean / size, -1, 1) @ right.mT
        return step

"""The one shape of small neural network that both halves of the belief policy have."""

from typing import Annotated

import numpy as np

from askwise.runtime.dialogue.compiled import Byte, Flag, Float, Floats, Int, compiled, store

LAYERS = 3
INPUTS = 48  # the first unit of every layer is a constant 1, which gives the biases
HIDDEN = 32
OUTPUTS = 8
# The weights are by [layer, unit, unit below], and each layer uses the corner that it needs.
SHAPE = (LAYERS, HIDDEN, INPUTS)


class Pass:
    """One forward pass of a network, kept so that training can learn from it."""

    units: Annotated[Floats, f"({LAYERS + 1},{INPUTS})f4"]  # from the inputs to the outputs
    chances: Annotated[Floats, f"{OUTPUTS}f4"]  # the probability that each output came to
    errors: Annotated[Floats, f"{OUTPUTS}f4"]  # the loss's derivative by each output
    slot: Int
    # For the observation network.
    option: Int  # the candidate that it weighed
    excess: Float  # how far its output lay beyond the limits that were put on it
    wanted: Flag  # whether the candidate was in truth the caller's wish
    # For the actor.
    taken: Byte  # the output that it acted on, or NONE


@compiled
def forward(layers: Floats, record: Pass, inputs: tuple[float, ...]) -> None:
    """Leave the outputs in `record.units[LAYERS]`. The hidden layers are rectified."""
    units = record.units
    store(inputs, units[0, 1:])
    for i in range(1 + len(inputs), INPUTS):
        units[0, i] = 0.0
    for layer in range(LAYERS):
        last = layer == LAYERS - 1
        weights, below, above = layers[layer], units[layer], units[layer + 1]
        below[0] = 1.0
        for j in range(0, OUTPUTS if last else HIDDEN, 4):  # four sums at once take half the time
            a = b = c = d = np.float32(0)
            for i in range(fan_in(layers, layer)):
                a += weights[j, i] * below[i]
                b += weights[j + 1, i] * below[i]
                c += weights[j + 2, i] * below[i]
                d += weights[j + 3, i] * below[i]
            above[j], above[j + 1], above[j + 2], above[j + 3] = a, b, c, d
        for j in range(0 if last else HIDDEN):
            above[j] = np.maximum(above[j], np.float32(0))


@compiled
def fan_in(layers: Floats, layer: int) -> int:
    """How many units feed a layer. A loop over a constant would be unrolled, and not vectorised."""
    return int(layers.shape[2] if layer == 0 else layers.shape[1])


def widened(layers: Floats) -> Floats:
    """A network of an earlier release, which gives no weight to the inputs added since."""
    wide = np.zeros(SHAPE, np.float32)
    wide[:, :, : layers.shape[2]] = layers
    return wide

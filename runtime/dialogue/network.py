"""The one shape of small neural network that both halves of the belief policy have."""

from typing import Annotated

import numpy as np

from askwise.runtime.dialogue.compiled import Byte, Flag, Float, Floats, Int, compiled

LAYERS = 3
INPUTS = 48  # the first unit of every layer is a constant 1, which gives the biases
HIDDEN = 32
OUTPUTS = 8
SHAPE = (
    LAYERS,
    HIDDEN,
    INPUTS,
)  # [layer, unit, unit below]; each layer uses the corner that it needs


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
    for i in range(INPUTS - 1):
        units[0, i + 1] = inputs[i] if i < len(inputs) else 0.0
    for layer in range(LAYERS):
        last = layer == LAYERS - 1
        below, above, width = units[layer], units[layer + 1], fan_in(layers, layer)
        below[0] = 1.0
        for j in range(OUTPUTS if last else HIDDEN):
            weights, total = layers[layer, j], np.float32(0)
            for i in range(width):
                total += weights[i] * below[i]
            above[j] = total if last else max(total, np.float32(0))


@compiled
def fan_in(layers: Floats, layer: int) -> int:
    """How many units feed a layer. A loop over a constant would be unrolled, and not vectorised."""
    return int(layers.shape[2] if layer == 0 else layers.shape[1])


def widened(layers: Floats) -> Floats:
    """A network of an earlier release, which gives no weight to the inputs added since."""
    wide = np.zeros(SHAPE, np.float32)
    wide[:, :, : layers.shape[2]] = layers
    return wide

"""The one small neural network that both halves of the belief policy use."""

from typing import Annotated

import numpy as np

from askwise.runtime.dialogue.compiled import Byte, Flag, Float, Floats, Int, compiled

LAYERS = 3
WIDTH = 32  # units in every layer; the first of each is a constant 1, which gives the biases
OUTPUTS = 8  # the units of the last layer that are used


class Note:
    """One run of a network, kept so that training can learn from it."""

    units: Annotated[Floats, f"({LAYERS + 1},{WIDTH})f4"]  # from the inputs to the outputs
    chances: Annotated[Floats, f"{OUTPUTS}f4"]  # the probability that each output came to
    excess: Float  # how far the ear's output lay beyond the limits that were put on it
    slot: Int
    option: Int  # the candidate that the ear weighed; NONE if the actor ran
    step: Int  # of the simulation
    taken: Byte  # the output that the actor acted on, or NONE
    wanted: Flag  # whether the candidate was in truth the caller's wish


@compiled
def run(layers: Floats, note: Note, inputs: tuple[float, ...]) -> None:
    """Leave the outputs in `note.units[LAYERS]`. The hidden layers are rectified."""
    units = note.units
    for i in range(WIDTH - 1):
        units[0, i + 1] = inputs[i] if i < len(inputs) else 0.0
    for layer in range(LAYERS):
        last = layer == LAYERS - 1
        below, above = units[layer], units[layer + 1]
        below[0] = 1.0
        for j in range(OUTPUTS if last else WIDTH):
            weights, total = layers[layer, j], np.float32(0)
            for i in range(len(weights)):  # a constant here is unrolled, and not vectorised
                total += weights[i] * below[i]
            above[j] = total if last else max(total, np.float32(0))

import numpy as np
import pytest

from askwise.runtime.speech.linear import Linear


@pytest.mark.parametrize("shape", [(600, 256), (16, 80, 3)])
def test_a_layer_in_8_bits_stays_close_to_the_exact_one(shape):
    rng = np.random.default_rng(0)
    weight, bias = rng.standard_normal(shape, "f"), rng.standard_normal(shape[0], "f")
    weight[0] = 0
    x = rng.standard_normal((5, weight[0].size), "f")
    exact = x @ weight.reshape(len(weight), -1).T + bias
    assert np.abs(Linear(weight, bias)(x) - exact).max() < 0.05 * exact.std()

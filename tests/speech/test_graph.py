import numpy as np
import pytest

from askwise.runtime.speech.graph import Graph


def multiply(x, weight, bias=None):
    graph = Graph()
    graph.output("y", graph.linear(graph.input("x", 2), weight, bias))
    return graph.compile()({"x": x})["y"]


def test_a_layer_in_bytes_stays_close_to_the_exact_one_beside_an_outlier():
    rng = np.random.default_rng(0)
    weight, bias = rng.standard_normal((600, 256), "f"), rng.standard_normal(600, "f")
    weight[0] = 0
    x = rng.standard_normal((5, 256), "f")
    x[0] *= 1000
    exact = x @ weight.T + bias
    assert np.abs(multiply(x, weight, bias) - exact)[1:].max() < 0.1 * exact[1:].std()


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_products_do_not_overflow(sign):
    product = multiply(np.ones((4, 256), "f"), np.full((32, 256), sign, "f"))
    assert product == pytest.approx(sign * 256, rel=0.01)

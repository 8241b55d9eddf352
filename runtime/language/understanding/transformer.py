"""The encoder's six layers as an ONNX Runtime session, with 8-bit weights."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats: TypeAlias = NDArray[np.float32]
Weights: TypeAlias = Callable[[str], Floats]  # by the name that BERT's checkpoints give them

LAYERS, HEADS, WIDTH = 6, 12, 384
EPSILON = 1e-12
HIDDEN = -1e4  # added to the attention that must not be paid
# Without VNNI, a processor adds pairs of byte products in 16 bits. Weights up to 64 never overflow.
LARGEST_WEIGHT = 64
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


class BertLayers:
    """It runs on the calling thread, so the same input always gives the same output."""

    def __init__(self, weights: Weights) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # no two sentences have the same shape
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(
            _Graph(weights).model(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, embeddings: Floats, bias: Floats) -> Floats:
        """Each token's vector, from its embedding and a bias for each head and pair of tokens."""
        inputs = {"embeddings": embeddings[None], "bias": np.ascontiguousarray(bias[None])}
        vectors: Floats = self._session.run(None, inputs)[0][0]
        return vectors


class _Graph:
    """Each method adds some nodes, and returns the name of their result."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> bytes:
        vectors = self._normalise("embeddings.LayerNorm", "embeddings")
        for layer in range(LAYERS):
            vectors = self._layer(f"encoder.layer.{layer}", vectors)
        inputs = [_tensor("embeddings"), _tensor("bias")]
        graph = helper.make_graph(self._nodes, "bert", inputs, [_tensor(vectors)], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        serialised: bytes = model.SerializeToString()
        return serialised

    def _layer(self, name: str, vectors: str) -> str:
        parts = ("query", "key", "value")
        projected = [self._linear(f"{name}.attention.self.{part}", vectors) for part in parts]
        mixed = self._node(
            "MultiHeadAttention", *projected, "", "", "bias", domain=_RUNTIME, num_heads=HEADS
        )
        vectors = self._residual(f"{name}.attention.output", mixed, vectors)
        wide = self._node("Gelu", self._linear(f"{name}.intermediate.dense", vectors))
        return self._residual(f"{name}.output", wide, vectors)

    def _residual(self, name: str, change: str, vectors: str) -> str:
        total = self._node("Add", self._linear(f"{name}.dense", change), vectors)
        return self._normalise(f"{name}.LayerNorm", total)

    def _linear(self, name: str, vectors: str) -> str:
        weight = self._weights(f"{name}.weight")
        scale = np.abs(weight).max(axis=1) / LARGEST_WEIGHT
        rounded = np.rint(weight / scale[:, None]).astype(np.int8).T
        bias = self._constant(self._weights(f"{name}.bias"))
        inputs = self._constant(rounded), self._constant(scale), "", bias
        return self._node("DynamicQuantizeMatMul", vectors, *inputs, domain=_RUNTIME)

    def _normalise(self, name: str, vectors: str) -> str:
        gain = self._constant(self._weights(f"{name}.weight"))
        bias = self._constant(self._weights(f"{name}.bias"))
        return self._node("LayerNormalization", vectors, gain, bias, epsilon=EPSILON)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _tensor(name: str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)

"""Writing a network as an ONNX graph, one operation at a time, and running it."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from askwise.runtime.speech.audio import Floats

# Weights keep 7 bits. A processor with AVX2 and no VNNI adds two products of bytes in 16 bits,
# which overflows at 2 * 255 * 127 and does not at 2 * 255 * 63.
LARGEST_WEIGHT = 63
RUNTIME_DOMAIN = "com.microsoft"
RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "FusedMatMul", "FastGelu")


class Network:
    """A compiled graph. It runs on the calling thread, and threads can share it."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # an arena would keep the longest recording's memory
        options.enable_mem_pattern = False  # and this a plan for each length of recording
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name.removeprefix("new ") for each in self._session.get_outputs()]

    def __call__(self, values: Mapping[str, Floats]) -> dict[str, Floats]:
        """The outputs by name. Values that the graph has no input for are passed over."""
        results = self._session.run(None, {name: values[name] for name in self._inputs})
        return dict(zip(self._outputs, results, strict=True))


class Graph:
    """Each method takes and gives the names of tensors."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: dict[str, int] = {}
        self._outputs: list[str] = []

    def input(self, name: str, rank: int) -> str:
        self._inputs[name] = rank
        return name

    def output(self, name: str, tensor: str) -> None:
        self._outputs.append(f"new {name}")
        self._nodes.append(helper.make_node("Identity", [tensor], [f"new {name}"]))

    def apply(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        """The result of an ONNX operator on tensors and constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = f"{operator} {len(self._nodes)}"
        domain = RUNTIME_DOMAIN if operator in RUNTIME_OPERATORS else None
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`x @ weight.T + bias` in bytes, which is twice as fast as in floats.

        Each row of `x` is scaled apart, so that one with an outlier does not blur the others.
        """
        scales = np.abs(weight).max(axis=1) / LARGEST_WEIGHT + np.float32(1e-12)
        rounded = weight / scales[:, None]
        np.rint(rounded, out=rounded)
        peak = self.apply("ReduceMax", self.apply("Abs", x), np.array([-1]))
        peak = self.apply("Add", peak, np.array(1e-12, np.float32))
        unit = self.apply("Div", x, peak)
        product = self.apply("DynamicQuantizeMatMul", unit, rounded.astype(np.int8).T, scales)
        product = self.apply("Mul", product, peak)
        return product if bias is None else self.apply("Add", product, bias)

    def compile(self) -> Network:
        describe = helper.make_tensor_value_info
        inputs = [describe(n, TensorProto.FLOAT, [None] * rank) for n, rank in self._inputs.items()]
        outputs = [describe(name, TensorProto.FLOAT, None) for name in self._outputs]
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", inputs, outputs, self._constants),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME_DOMAIN, 1)],
        )
        with TemporaryDirectory() as folder:  # given bytes, a session would keep a copy of them
            path = Path(folder, "network.onnx")
            path.write_bytes(model.SerializeToString())
            return Network(path)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name

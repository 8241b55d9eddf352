"""A linear layer in 8 bits: a quarter of the memory, and several times numpy's speed."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from askwise.runtime.speech.audio import Floats

BLOCK = 128  # numbers that share a scale, so that an outlier blurs only its neighbours


class Linear:
    """`x @ weight.T + bias`, by ONNX Runtime on the calling thread. Threads can share it."""

    def __init__(self, weight: Floats, bias: Floats | None) -> None:
        rows, columns = len(weight), weight[0].size
        parts = [_quantize(weight[first : first + 512]) for first in range(0, rows, 512)]
        numbers, scales = map(np.concatenate, zip(*parts, strict=True))
        constants = {"weight": numbers, "scales": scales}
        constants["bias"] = np.zeros(rows, np.float32) if bias is None else bias.astype("f")
        product = helper.make_node(
            "MatMulNBits",
            ["x", "weight", "scales", "", "", "bias"],
            ["y"],
            domain="com.microsoft",
            K=columns,
            N=rows,
            bits=8,
            block_size=BLOCK,
            accuracy_level=4,  # x is rounded to 8 bits too
        )
        x, y = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy")
        tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
        model = helper.make_model(
            helper.make_graph([product], "linear", x, y, tensors),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        with TemporaryDirectory() as folder:  # given bytes, a session would keep a copy of them
            (path := Path(folder, "linear.onnx")).write_bytes(model.SerializeToString())
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, x: Floats) -> Floats:
        y: Floats = self._session.run(None, {"x": x.reshape(-1, x.shape[-1])})[0]
        return y.reshape(*x.shape[:-1], -1)


def _quantize(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Blocks of bytes, in which 128 stands for zero, and the scale of each."""
    flat = rows.astype(np.float32).reshape(len(rows), -1)
    blocks = np.pad(flat, ((0, 0), (0, -flat.shape[1] % BLOCK))).reshape(len(rows), -1, BLOCK)
    scales = np.abs(blocks).max(axis=-1) / 127 + 1e-12
    return (blocks / scales[..., None] + 128.5).astype(np.uint8), scales

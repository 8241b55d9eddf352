"""Whisper's forward pass (Radford et al. 2022), from its published weights.

The ready-made runtimes encode 30 seconds however short the answer, or lose accuracy when told not
to, and keep the search to themselves. Here the cost follows the audio, and the search is ours.
"""

import ctypes
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from huggingface_hub import snapshot_download
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import safe_open
from tokenizers import Tokenizer

from askwise.runtime.speech.audio import SILENCE, Floats, log_mel
from askwise.runtime.speech.linear import Linear

Memories: TypeAlias = dict[str, Floats]  # for each layer, keys and values by head

DEFAULT_MODEL = "openai/whisper-small.en"
FILES = ["config.json", "tokenizer.json", "model.safetensors"]
BATCH = 256  # frames that attend at once, which bounds the memory
PADDING_STRIDE = 8  # of the silent frames that fill the 30 seconds, one stands for this many


class Whisper:
    """The network and its tokens. It never changes, so threads can share it."""

    def __init__(self, model: str | Path) -> None:
        try:
            folder = _folder(model)
            config, tokenizer, weights = (folder / name for name in FILES)
            self.config = json.loads(config.read_bytes())
            if self.config.get("model_type") != "whisper":
                raise ValueError("it is another kind of model")
            self.tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
            self.weights, self.linears = _read(weights)
            self.embedding = self.weights["decoder.embed_tokens.weight"]
        except Exception as error:  # the hub, JSON and safetensors each have their own kinds
            cause = str(error).strip().partition("\n")[0]
            raise ValueError(f"cannot load the Whisper model {model}: {cause}") from error
        english = "<|en|><|transcribe|>" if len(self.embedding) > 51_864 else ""  # if multilingual
        self.start = self.tokens(f"<|startoftranscript|>{english}<|notimestamps|>")
        [self.end] = self.tokens("<|endoftext|>")
        self.pieces: list[str] = [self.tokenizer.decode([token]) for token in range(self.end)]

        # Whisper needs its padding to 30 seconds: without it, it does not know when to stop. But
        # the padding hardly depends on the audio, so a silent recording's is encoded here, once.
        shape = 2 * self.config["max_source_positions"], self.config["num_mel_bins"]
        silence = np.full(shape, SILENCE, np.float32)
        states, self._silent = self._encode(silence, {}, np.zeros(1, np.float32))
        self.padding = self._audio_memories(states[::PADDING_STRIDE])
        _release_memory()

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, samples: Floats) -> tuple[Memories, Floats]:
        """What the decoder reads of the audio, and its bias toward `padding` and then that."""
        features = log_mel(samples, self.config["num_mel_bins"])
        features = features[: 2 * self.config["max_source_positions"]]
        frames, silent = (len(features) + 1) // 2, self.padding["decoder.layers.0"].shape[-2]
        bias = np.zeros(silent + frames, np.float32)
        bias[:silent] = np.log(PADDING_STRIDE)
        bias[: min(frames // PADDING_STRIDE + 1, silent)] = -np.inf
        return self._audio_memories(self._encode(features, self._silent, bias)[0]), bias

    def layers(self, half: str) -> list[str]:
        return [f"{half}.layers.{index}" for index in range(self.config[f"{half}_layers"])]

    def memory(self, name: str, x: Floats) -> Floats:
        """The keys and the values of `x`, by head."""
        return np.stack([self._split(self.linears[f"{name}.{part}_proj"](x)) for part in "kv"])

    def attend(self, name: str, x: Floats, memories: Sequence[Floats], bias: Floats) -> Floats:
        """Attend to the memories as one: joining them would take longer than reading them."""
        queries = self._split(self.linears[f"{name}.q_proj"](x))
        queries *= queries.shape[-1] ** -0.5
        scores = np.concatenate([queries @ keys.mT for keys, _ in memories], axis=-1)
        scores += bias
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        parts = np.split(scores, np.cumsum([each.shape[-2] for each in memories]), axis=-1)
        mixed = sum(part @ values for part, (_, values) in zip(parts, memories, strict=False))
        mixed /= scores.sum(axis=-1, keepdims=True)
        return self.linears[f"{name}.out_proj"](mixed.swapaxes(-2, -3).reshape(x.shape))

    def feed_forward(self, layer: str, x: Floats) -> Floats:
        hidden = self.linears[f"{layer}.fc1"](self.norm(f"{layer}.final_layer_norm", x))
        return self.linears[f"{layer}.fc2"](_gelu(hidden))

    def norm(self, name: str, x: Floats) -> Floats:
        y: Floats = x - x.mean(axis=-1, keepdims=True)
        y /= np.sqrt((y * y).mean(axis=-1, keepdims=True) + 1e-5)
        return y * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def _encode(self, features: Floats, silent: Memories, bias: Floats) -> tuple[Floats, Memories]:
        """The states, and a sample of each layer's memory that can stand for all of it."""
        x = self._convolve("encoder.conv2", self._convolve("encoder.conv1", features, 1), 2)
        x += self.weights["encoder.embed_positions.weight"][: len(x)]
        samples = {}
        for layer in self.layers("encoder"):
            y = self.norm(f"{layer}.self_attn_layer_norm", x)
            memory = self.memory(f"{layer}.self_attn", y)
            samples[layer] = memory[:, :, ::PADDING_STRIDE].copy()
            memories = [silent[layer], memory] if silent else [memory]
            for first in range(0, len(x), BATCH):
                rows = slice(first, first + BATCH)
                x[rows] += self.attend(f"{layer}.self_attn", y[rows], memories, bias)
                x[rows] += self.feed_forward(layer, x[rows])
        return self.norm("encoder.layer_norm", x), samples

    def _audio_memories(self, states: Floats) -> Memories:
        layers = self.layers("decoder")
        return {layer: self.memory(f"{layer}.encoder_attn", states) for layer in layers}

    def _convolve(self, name: str, x: Floats, stride: int) -> Floats:
        windows = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        return _gelu(self.linears[name](windows.reshape(len(windows), -1)))

    def _split(self, x: Floats) -> Floats:
        return x.reshape(*x.shape[:-1], self.config["decoder_attention_heads"], -1).swapaxes(-2, -3)


def _release_memory() -> None:
    """Give freed memory back to the system. glibc would keep it, for each thread apart."""
    with suppress(AttributeError, TypeError):  # another C library
        libc = ctypes.CDLL(None)
        libc.mallopt(-8, 1)  # M_ARENA_MAX: later threads share one heap
        libc.malloc_trim(0)


def _gelu(x: Floats) -> Floats:
    return np.asarray(x * (0.5 + 0.5 * np.tanh(x * (0.7978846 + 0.0356774 * x * x))), np.float32)


def _read(path: Path) -> tuple[dict[str, Floats], dict[str, Linear]]:
    """The weights that are looked up, and the layers that multiply, read one at a time."""
    weights, linears = {}, {}
    with safe_open(path, "numpy", backend="pread") as file:
        for key in sorted(
            keys := file.keys(), key=lambda key: "tokens" not in key
        ):  # largest first
            array, name = file.get_tensor(key), key.removeprefix("model.")
            if array.ndim == 1 or "embed" in name:
                array = weights[name] = array.astype(np.float16 if "tokens" in name else np.float32)
            if array.ndim > 1 and "positions" not in name:
                bias = key.replace(".weight", ".bias")
                layer = Linear(array, file.get_tensor(bias) if bias in keys else None)
                linears[name.removesuffix(".weight")] = layer
    _release_memory()
    return weights, linears


def _folder(model: str | Path) -> Path:
    """Where the model's files are. The hub is asked only for a model that is not here yet."""
    if Path(model).is_dir():
        return Path(model)
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", str(model)):
        raise ValueError(f"it is no folder, nor a name on the hub such as {DEFAULT_MODEL}")
    with suppress(FileNotFoundError):
        folder = Path(snapshot_download(str(model), allow_patterns=FILES, local_files_only=True))
        if all((folder / name).exists() for name in FILES):
            return folder
    return Path(snapshot_download(str(model), allow_patterns=FILES))

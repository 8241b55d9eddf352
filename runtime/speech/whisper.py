"""Whisper's forward pass (Radford et al. 2022), in numpy, from its published weights.

The ready-made runtimes encode 30 seconds however short the answer, or lose accuracy when told not
to, and keep the search to themselves. Here the cost follows the audio, and the search is ours.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from askwise.runtime.speech.audio import SILENCE, Floats, log_mel

DEFAULT_MODEL = "openai/whisper-base.en"
FILES = ["config.json", "tokenizer.json", "model.safetensors"]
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
            self.weights: dict[str, Floats] = {
                name.removeprefix("model."): array.astype(np.float32, copy=False)
                for name, array in load_file(weights, backend="pread").items()
            }
        except Exception as error:  # the hub, JSON and safetensors each have their own kinds
            cause = str(error).strip().partition("\n")[0]
            raise ValueError(f"cannot load the Whisper model {model}: {cause}") from error
        self.embedding = self.weights["decoder.embed_tokens.weight"]
        english = "<|en|><|transcribe|>" if len(self.embedding) > 51_864 else ""  # if multilingual
        self.start = self.tokens(f"<|startoftranscript|>{english}<|notimestamps|>")
        [self.end] = self.tokens("<|endoftext|>")
        self.pieces: list[str] = [self.tokenizer.decode([token]) for token in range(self.end)]

        # Whisper needs its padding to 30 seconds: without it, it does not know when to stop. But
        # the padding hardly depends on the audio, so a silent recording's is encoded here, once.
        shape = 2 * self.config["max_source_positions"], self.config["num_mel_bins"]
        memories: dict[str, Floats] = {}
        states = self._encode(np.full(shape, SILENCE, np.float32), memories, np.zeros(1, "f"))
        self.padding = states[::PADDING_STRIDE].copy()
        self.padding_memories = {
            layer: memory[:, :, ::PADDING_STRIDE].copy() for layer, memory in memories.items()
        }

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, samples: Floats) -> tuple[Floats, Floats]:
        """The states of the padding and the audio, and attention's bias toward each.

        The bias has two rows: one for the recording, and one that hears only silence.
        """
        features = log_mel(samples, self.config["num_mel_bins"])
        features = features[: 2 * self.config["max_source_positions"]]
        frames, silent = (len(features) + 1) // 2, len(self.padding)
        bias = np.full((2, silent + frames), -np.inf, np.float32)
        bias[0, frames // PADDING_STRIDE + 1 : silent] = bias[1, :silent] = np.log(PADDING_STRIDE)
        bias[0, silent:] = 0
        states = self._encode(features, dict(self.padding_memories), bias[0])
        return np.concatenate([self.padding, states]), bias

    def layers(self, half: str) -> list[str]:
        return [f"{half}.layers.{index}" for index in range(self.config[f"{half}_layers"])]

    def memory(self, name: str, x: Floats) -> Floats:
        """The keys and the values of `x`, by head."""
        return np.stack([self._split(self.linear(f"{name}.{part}_proj", x)) for part in "kv"])

    def attend(self, name: str, x: Floats, memory: Floats, bias: Floats) -> Floats:
        keys, values = memory
        queries = self._split(self.linear(f"{name}.q_proj", x)) * keys.shape[-1] ** -0.5
        scores = queries @ keys.mT
        scores += bias
        scores -= scores.max(axis=-1, keepdims=True)
        mixed = np.exp(scores, out=scores) @ values / scores.sum(axis=-1, keepdims=True)
        return self.linear(f"{name}.out_proj", mixed.swapaxes(-2, -3).reshape(x.shape))

    def attend_self(
        self, layer: str, x: Floats, memories: dict[str, Floats], bias: Floats
    ) -> Floats:
        """Add `x` to what `memories` holds for the layer, and attend to all of it."""
        x = self.norm(f"{layer}.self_attn_layer_norm", x)
        new = self.memory(f"{layer}.self_attn", x)
        memories[layer] = np.concatenate([memories.get(layer, new[..., :0, :]), new], axis=-2)
        return self.attend(f"{layer}.self_attn", x, memories[layer], bias)

    def feed_forward(self, layer: str, x: Floats) -> Floats:
        hidden = self.linear(f"{layer}.fc1", self.norm(f"{layer}.final_layer_norm", x))
        return self.linear(f"{layer}.fc2", _gelu(hidden))

    def norm(self, name: str, x: Floats) -> Floats:
        y: Floats = x - x.mean(axis=-1, keepdims=True)
        y /= np.sqrt((y * y).mean(axis=-1, keepdims=True) + 1e-5)
        return y * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def _encode(self, features: Floats, memories: dict[str, Floats], bias: Floats) -> Floats:
        x = self._convolve("encoder.conv2", self._convolve("encoder.conv1", features, 1), 2)
        x += self.weights["encoder.embed_positions.weight"][: len(x)]
        for layer in self.layers("encoder"):
            x += self.attend_self(layer, x, memories, bias)
            x += self.feed_forward(layer, x)
        return self.norm("encoder.layer_norm", x)

    def linear(self, name: str, x: Floats) -> Floats:
        weight = self.weights[f"{name}.weight"]
        y: Floats = x.reshape(-1, x.shape[-1]) @ weight.reshape(len(weight), -1).T
        y += self.weights.get(f"{name}.bias", 0)
        return y.reshape(*x.shape[:-1], -1)

    def _convolve(self, name: str, x: Floats, stride: int) -> Floats:
        windows = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        return _gelu(self.linear(name, windows.reshape(len(windows), -1)))

    def _split(self, x: Floats) -> Floats:
        return x.reshape(*x.shape[:-1], self.config["decoder_attention_heads"], -1).swapaxes(-2, -3)


class Decoder:
    """The transcripts tried for one recording, as a tree of tokens that share their ancestors."""

    def __init__(self, whisper: Whisper, samples: Floats) -> None:
        self.whisper = whisper
        states, bias = whisper.encode(samples)
        layers = whisper.layers("decoder")
        self.audio = {layer: whisper.memory(f"{layer}.encoder_attn", states) for layer in layers}
        self.bias = bias[:, None, None, :]
        self.text: dict[str, Floats] = {}
        self.paths: list[list[int]] = []  # for each node, the nodes from the root to it

    def grow(self, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        """Add each token under its parent node (-1 for none), and predict the tokens after them.

        Gives log probabilities by [with the recording or in silence, new node, next token].
        """
        net, first = self.whisper, len(self.paths)
        mask = np.full((len(tokens), first + len(tokens)), -np.inf, np.float32)
        for row, parent in enumerate(parents):
            self.paths.append([*(self.paths[parent] if parent >= 0 else ()), first + row])
            mask[row, self.paths[-1]] = 0
        depths = [len(path) - 1 for path in self.paths[first:]]
        x = net.embedding[np.array([tokens, tokens])]
        x += net.weights["decoder.embed_positions.weight"][depths]
        for layer, audio in self.audio.items():
            x += net.attend_self(layer, x, self.text, mask)
            y = net.norm(f"{layer}.encoder_attn_layer_norm", x)
            x += net.attend(f"{layer}.encoder_attn", y, audio, self.bias)
            x += net.feed_forward(layer, x)
        logits = net.linear("decoder.embed_tokens", net.norm("decoder.layer_norm", x))
        logits -= logits.max(axis=-1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=-1, keepdims=True))
        return logits


def _gelu(x: Floats) -> Floats:
    return np.asarray(x * (0.5 + 0.5 * np.tanh(x * (0.7978846 + 0.0356774 * x * x))), np.float32)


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

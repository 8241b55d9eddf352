"""Whisper's decoder, for many transcripts at once."""

from collections.abc import Sequence

import numpy as np

from askwise.runtime.speech.audio import Floats
from askwise.runtime.speech.whisper import Whisper


class Decoder:
    """The transcripts tried for one recording, as a tree of tokens that share their ancestors."""

    def __init__(self, whisper: Whisper, samples: Floats, opening: Sequence[int]) -> None:
        """Reads the tokens that all transcripts begin with. The last is their parent, node -1."""
        self._whisper = whisper
        self._audio, self._bias = whisper.encode(samples)
        self._text = {layer: [audio[:, :, :0]] for layer, audio in self._audio.items()}
        self._opening = count = len(opening)
        self._read(opening, range(count), np.triu(np.full((count, count), -np.inf, "f"), 1))
        for memories in self._text.values():
            memories.append(memories[0][:, :, :0])
        self.paths: list[list[int]] = []  # for each node, the nodes from the opening to it

    def grow(self, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        """Add each token under its parent node, and give the log probability of each next one."""
        net, first = self._whisper, len(self.paths)
        mask = np.full((len(tokens), first + len(tokens)), -np.inf, np.float32)
        for row, parent in enumerate(parents):
            self.paths.append([*(self.paths[parent] if parent >= 0 else ()), first + row])
            mask[row, self.paths[-1]] = 0
        places = [self._opening + len(path) - 1 for path in self.paths[first:]]
        x = self._read(tokens, places, np.pad(mask, ((0, 0), (self._opening, 0))))
        logits = net.linears["decoder.embed_tokens"](net.norm("decoder.layer_norm", x))
        logits -= logits.max(axis=-1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=-1, keepdims=True))
        return logits

    def _read(self, tokens: Sequence[int], places: Sequence[int], mask: Floats) -> Floats:
        net = self._whisper
        x = net.weights["decoder.embed_positions.weight"][places] + net.embedding[tokens]
        for layer, text in self._text.items():
            y = net.norm(f"{layer}.self_attn_layer_norm", x)
            text[-1] = np.concatenate([text[-1], net.memory(f"{layer}.self_attn", y)], axis=-2)
            x += net.attend(f"{layer}.self_attn", y, text, mask)
            y = net.norm(f"{layer}.encoder_attn_layer_norm", x)
            audio = [net.padding[layer], self._audio[layer]]
            x += net.attend(f"{layer}.encoder_attn", y, audio, self._bias)
            x += net.feed_forward(layer, x)
        return x

"""The pretrained encoder as it was published: word pieces, and what words and phrases mean."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from askwise.runtime.graph import Floats
from askwise.runtime.language.understanding.pretrained import REVISION, encoder_folder
from askwise.runtime.language.understanding.transformer import HEADS, WIDTH, BertLayers

START, STOP, UNKNOWN = 101, 102, 100  # the ids of [CLS], [SEP] and [UNK]
MOST_PIECES = 4  # of one word; more would be noise
LONGEST_PHRASE = 40  # words


class Encoder:
    def __init__(self) -> None:
        folder = encoder_folder()
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._path = folder / "model.safetensors"
        self._word_embeddings = self.weights("embeddings.word_embeddings.weight")
        self._position_embeddings = self.weights("embeddings.position_embeddings.weight")
        self._position_embeddings += self.weights("embeddings.token_type_embeddings.weight")[0]
        self._transformer = BertLayers(self.weights, REVISION.encode())
        self.pieces = lru_cache(50_000)(self._pieces)
        self.meaning = lru_cache(10_000)(self._meaning)

    def weights(self, name: str) -> Floats:
        with safe_open(self._path, "np") as file:
            tensor: Floats = file.get_tensor(name)
        return tensor

    def adapted(self, learned: Mapping[str, Floats], identity: bytes | None) -> BertLayers:
        """The layers with what we learned: whole weights, or two thin matrices that add to one."""

        def weights(name: str) -> Floats:
            if name in learned:
                return learned[name]
            return self.weights(name) + learned[f"{name}.up"] @ learned[f"{name}.down"]

        return BertLayers(weights, identity)

    def embed(self, ids: Sequence[int], positions: Sequence[int]) -> Floats:
        return self._word_embeddings[list(ids)] + self._position_embeddings[list(positions)]

    def piece_vectors(self, words: Sequence[str], layers: BertLayers | None = None) -> Floats:
        """A vector for each word piece in its context, between those of the start and the end."""
        ids = [START, *(piece for word in words for piece in self.pieces(word)), STOP]
        bias = np.zeros((HEADS, len(ids), len(ids)), np.float32)
        return (layers or self._transformer)(self.embed(ids, range(len(ids))), bias)

    def word_vectors(self, words: Sequence[str]) -> tuple[Floats, Floats]:
        """A vector for each word in its context, and one of length 1 for the whole sentence."""
        vectors = self.piece_vectors(words)
        starts = np.cumsum([1, *(len(self.pieces(word)) for word in words)])
        return np.add.reduceat(vectors, starts)[:-1], normalised(vectors.sum(axis=0))

    def meanings(self, texts: Sequence[str]) -> Floats:
        return np.array([self.meaning(text) for text in texts], np.float32).reshape(-1, WIDTH)

    def _meaning(self, text: str) -> Floats:
        """A vector of length 1 for a name, a value or a question."""
        return self.word_vectors(text.lower().split()[:LONGEST_PHRASE])[1]

    def _pieces(self, word: str) -> tuple[int, ...]:
        word = "one" if word == "1" else word  # it is more often a pronoun than a number
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return tuple(ids[:MOST_PIECES]) or (UNKNOWN,)


@cache
def encoder() -> Encoder:
    """The one encoder of this process."""
    return Encoder()


def normalised(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled

"""Match typed words against an SRGS 1.0 grammar in XML form, as a recogniser matches speech."""

import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from askwise.voicexml.browser.engines import Element, name_of, parse_xml
from askwise.voicexml.browser.sisr import Application, Tag, Trace, interpret

SRGS = "http://www.w3.org/2001/06/grammar"

Words: TypeAlias = tuple[str, ...]
Node: TypeAlias = "Words | Tag | list[Node] | OneOf | Repeat | RuleRef"  # a list is a sequence
Ends: TypeAlias = dict[int, Trace]  # where a match can end, best first, and what it met on the way


@dataclass(slots=True)
class OneOf:
    items: list[Node]
    index: dict[Words, list[int]] = field(default_factory=dict)  # the items by their first words
    longest: int = 0  # of those first words


@dataclass(slots=True)
class Repeat:
    item: Node
    least: int
    most: float


@dataclass(slots=True)
class RuleRef:
    name: str


ANY_WORD: Words = (" ",)  # no typed word holds a space
SPECIAL: dict[str, Node] = {"NULL": [], "VOID": OneOf([]), "GARBAGE": Repeat(ANY_WORD, 0, math.inf)}


def split_words(text: str) -> Words:
    """Words as typed, without the sentence punctuation that ends them."""
    words = (word.rstrip(".,;:!?") for word in unicodedata.normalize("NFC", text).split())
    return tuple(filter(None, words))


class Grammar:
    """One grammar, served as bytes or inline in a document. Raises ValueError if it is unsound.

    Where a sentence can be read in several ways, earlier items and longer repeats win.
    """

    def __init__(self, xml: bytes | Element) -> None:
        root = parse_xml(xml, SRGS, "grammar") if isinstance(xml, bytes) else xml
        self.mode = root.get("mode", "voice")
        self._format = root.get("tag-format", "")
        self._header: list[Tag] = []
        self._root = RuleRef(root.get("root", ""))
        self._referred = {self._root.name}
        self._rules: dict[str, Node] = {}
        for child in root:
            if name_of(child) == "rule":
                if (name := child.get("id", "")) in self._rules:
                    raise ValueError(f"the grammar has two rules named {name!r}")
                self._rules[name] = self._read_sequence(child)
            elif name_of(child) == "tag":
                self._header.append(Tag(child.text or ""))
            elif name_of(child) not in ("meta", "metadata", "lexicon"):
                raise ValueError(f"<{name_of(child)}> does not belong in <grammar>")
        if missing := self._referred - self._rules.keys():
            raise ValueError(f"the grammar has no rule named {min(missing)!r}")

    def match(self, text: str) -> Any:
        """The SISR interpretation of the whole of `text`, or None if it does not match."""
        words = split_words(" ".join(text) if self.mode == "dtmf" else text)
        try:
            parse = _Chart(self._rules, tuple(word.casefold() for word in words)).parse(self._root)
            return None if parse is None else interpret(parse, words, self._header, self._format)
        except RecursionError:
            raise ValueError("the grammar's rules nest too deeply for this sentence") from None

    def _read_sequence(self, element: Element) -> Node:
        nodes: list[Node] = [words] if element.text and (words := _tokens(element.text)) else []
        for child in element:
            nodes.append(self._read(child))
            if child.tail and (words := _tokens(child.tail)):
                nodes.append(words)
        return nodes[0] if len(nodes) == 1 else nodes

    def _read(self, element: Element) -> Node:
        match name_of(element):
            case "item":
                item, repeat = self._read_sequence(element), element.get("repeat")
                return item if repeat is None else Repeat(item, *_bounds(repeat))
            case "tag":
                return Tag(element.text or "")
            case "one-of":
                return OneOf([self._read(item) for item in element])
            case "token":
                return split_words((element.text or "").casefold())
            case "ruleref":
                uri, special = element.get("uri", ""), element.get("special", "")
                if special in SPECIAL:
                    return SPECIAL[special]
                if not uri.startswith("#"):
                    raise ValueError(f"<ruleref> to {uri or special!r}: only local rules are read")
                self._referred.add(uri[1:])
                return RuleRef(uri[1:])
            case "example":
                return []
            case other:
                raise ValueError(f"<{other}> does not belong in a grammar's rule")


def _tokens(text: str) -> Words:
    """Bare text in a rule, where double quotes only group words."""
    return split_words(text.replace('"', " ").casefold())


def _bounds(repeat: str) -> tuple[int, float]:
    if found := re.fullmatch(r"([0-9]{1,9})(-([0-9]{0,9}))?", repeat.strip()):
        least, most = int(found[1]), float(found[3] or "inf") if found[2] else int(found[1])
        if least <= most:
            return least, most
    raise ValueError(f'repeat="{repeat}" should be like "2", "0-1" or "1-"')


class _Chart:
    """A top-down parse that tries each node at each word once, so its time is polynomial."""

    def __init__(self, rules: dict[str, Node], words: Words) -> None:
        self.rules = rules
        self.words = words
        self.known: dict[tuple[int, int], Ends | None] = {}  # None while it is being worked out
        self.seeds: dict[tuple[int, int], Ends] = {}  # for left recursion: the last round's ends
        self.openings: dict[str, set[Words]] = {}

    def parse(self, root: RuleRef) -> Application | None:
        while True:
            parse = self.ends(root, 0).get(len(self.words))
            grown = {key: (self.known.get(key) or {}) | seed for key, seed in self.seeds.items()}
            if all(len(grown[key]) == len(seed) for key, seed in self.seeds.items()):
                return parse if isinstance(parse, Application) else None
            self.known, self.seeds = {}, grown

    def ends(self, node: Node, start: int) -> Ends:
        if isinstance(node, tuple):
            end = start + len(node)
            fits = start < len(self.words) if node is ANY_WORD else self.words[start:end] == node
            return {end: None} if fits else {}
        if isinstance(node, Tag):
            return {start: node}
        key = id(node), start
        if key in self.known:
            known = self.known[key]
            return self.seeds.setdefault(key, {}) if known is None else known
        self.known[key] = None
        ends: Ends = {}
        if isinstance(node, list):
            ends = self.sequence(node, start)
        elif isinstance(node, Repeat):
            ends = self.repeat(node, start)
        elif isinstance(node, OneOf):
            for item in self.candidates(node, start):
                for end, trace in self.ends(item, start).items():
                    ends.setdefault(end, trace)
        else:
            for end, trace in self.ends(self.rules[node.name], start).items():
                ends[end] = Application(node.name, start, end, trace)
        self.known[key] = ends
        return ends

    def sequence(self, nodes: list[Node], start: int) -> Ends:
        ends: Ends = {start: None}
        for node in nodes:
            middles, ends = ends, {}
            for middle, before in middles.items():
                for end, after in self.ends(node, middle).items():
                    ends.setdefault(end, (before, after))
        return ends

    def repeat(self, node: Repeat, start: int) -> Ends:
        """Depth first, so that longer runs come first. A run of no words is taken once at most."""
        ends: Ends = {}
        seen = set()
        stack: list[tuple[int, int, Trace, bool]] = [(start, 0, None, False)]
        while stack:
            at, count, trace, finished = stack.pop()
            state = at, count if node.most < len(self.words) else min(count, node.least)
            if finished:
                ends.setdefault(at, trace)
            elif state not in seen:
                seen.add(state)
                if count >= node.least:
                    stack.append((at, count, trace, True))
                if count < node.most:
                    for end, more in reversed(self.ends(node.item, at).items()):
                        stack.append((end, count + 1, (trace, more), end == at))
        return ends

    def candidates(self, node: OneOf, start: int) -> list[Node]:
        """The items that could begin here, found without a scan of a long list."""
        if not node.index:
            index = defaultdict(list)
            for number, item in enumerate(node.items):
                for words in self.opening(item):
                    index[words].append(number)
            node.longest, node.index = max(map(len, index), default=0), index
        keys = {self.words[start : start + length] for length in range(node.longest + 1)}
        numbers = {number for key in keys for number in node.index.get(key, ())}
        return [node.items[number] for number in sorted(numbers)]

    def opening(self, node: Node) -> set[Words]:
        """Runs of words, one of which begins every match of the node. The empty run fits all."""
        found: set[Words] = set()
        match node:
            case tuple() if node is not ANY_WORD:
                return {node}
            case RuleRef(name):
                if name not in self.openings:
                    self.openings[name] = {()}  # what a recursive rule finds
                    self.openings[name] = self.opening(self.rules[name])
                return self.openings[name]
            case OneOf(items) if len(items) <= 100:
                found = found.union(*map(self.opening, items))
                return found if len(found) <= 100 else {()}
            case Repeat(item, least) if least:
                return self.opening(item)
            case list():
                for part in node:
                    if isinstance(part, Repeat) and not part.least:
                        found |= self.opening(part.item)
                    elif not isinstance(part, Tag):
                        return found | self.opening(part)
        return {()}

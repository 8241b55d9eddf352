"""The agent that is taking calls, and all that is built from it. A new model replaces both."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from askwise.runtime.agent import Agent

T = TypeVar("T")


class PerModel(Generic[T]):
    """Something built from the agent. Read `current` at each use, and do not keep it."""

    def __init__(self, build: Callable[[Agent], T], agent: Agent) -> None:
        self.build = build
        self.current = build(agent)


class CurrentAgent:
    """Holds the agent in service. Reading takes no lock, so a change of model stalls no turn."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self._parts: list[PerModel[Any]] = []
        self._changing = threading.Lock()

    def per_model(self, build: Callable[[Agent], T]) -> PerModel[T]:
        with self._changing:
            part = PerModel(build, self.agent)
            self._parts.append(part)
        return part

    def replace(self, agent: Agent) -> None:
        """Build every part for the new agent first. If one fails, the old agent stays."""
        with self._changing:
            built = [part.build(agent) for part in self._parts]
            for part, value in zip(self._parts, built, strict=True):
                part.current = value
            self.agent = agent

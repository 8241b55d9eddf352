import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis


class Call:
    def __init__(self, agent):
        self.agent, self.turn = agent, agent.start()

    def hear(self, *hypotheses):
        self.turn = self.agent.reply(self.turn.state, hypotheses)
        return self.act

    def say(self, text, confidence=1.0):
        return self.hear(Hypothesis(text=text, confidence=confidence))

    def do(self, *acts, confidence=1.0):
        return self.hear(Hypothesis(acts, confidence=confidence))

    def show(self):
        """Ask for an offer at once, and stand by what has been said."""
        if self.act["type"] != "present":
            self.do(CallerAct("show"))
        while self.act["type"] == "confirm":
            self.do(CallerAct("yes"))
        return self.act

    def search(self, text):
        """Say something, then stand by it until the search ends."""
        self.say(text)
        while self.act["type"] in ("ask", "confirm"):
            self.say("any" if self.act["type"] == "ask" else "yes")
        return self.act

    @property
    def act(self):
        return self.agent.describe(self.turn.act)

    @property
    def slots(self):
        return {name: (slot.value, slot.level) for name, slot in self.turn.slots.items()}


@pytest.fixture(scope="module")
def each_agent(each_model):
    return Agent(each_model)


@pytest.fixture
def call(each_agent):
    return Call(each_agent)


@pytest.fixture(scope="session")
def ring():
    """Starts a call with an agent."""
    return Call


@pytest.fixture
def talk(agents, ring):
    """Says some lines in a call about one of a module's `agents`."""

    def talk(table, *lines):
        call = ring(agents[table])
        for line in lines:
            call.say(line)
        return call

    return talk

import os
from pathlib import Path

import msgspec
import pytest
from hypothesis import settings

from askwise.runtime import Agent
from askwise.trainer import train

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, tables and schemas, which is kept outside the project."""
    folder = Path(os.environ.get("ASKWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"the public data is not at {folder}; set ASKWISE_DATA")
    return folder


@pytest.fixture(scope="session")
def model():
    """The default policy for the built-in computers, trained briefly."""
    return train(dialogues=20_000)


@pytest.fixture(scope="session")
def table_model():
    return train(learner="table", dialogues=2_000_000)


@pytest.fixture(scope="session")
def rule_model():
    return train(learner="rule", dialogues=400_000)


@pytest.fixture(scope="session", params=["model", "table_model", "rule_model"])
def each_model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def model_path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "computers.askwise"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def agent(model):
    return Agent(model)


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    """Makes an untuned rule for a table given as CSV text, with any settings of `Task`."""

    def make(csv, learner="rule", dialogues=200, **settings):
        table = tmp_path_factory.mktemp("table") / "stock.csv"
        table.write_text(csv, encoding="utf-8")
        task = table.with_suffix(".toml")
        task.write_bytes(msgspec.toml.encode({"table": table.name, **settings}))
        return train(task, learner=learner, dialogues=dialogues)

    return make

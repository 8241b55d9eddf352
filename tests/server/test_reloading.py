"""A running server follows its model's file."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs


@pytest.fixture
def model_file(shop_path):
    return Path(shutil.copy(shop_path, "shop.askwise"))


def test_a_call_keeps_its_wishes_through_a_restock(connect, model_file, restocked, wait_until):
    client = connect(model_file)
    turn = client.call("red")
    restocked.save(model_file)
    wait_until(lambda: client.health()["rows"] == 33)
    turn = client.say(turn, "linen")
    assert {name: slot["value"] for name, slot in turn["slots"].items()} == {
        "colour": "red",
        "fabric": "linen",
    }
    assert turn["matches"] == 1


def test_new_wordings_reach_calls_in_progress(connect, model_file, shop, wait_until):
    client = connect(model_file)
    turn = client.call("red")
    replace(shop, task=structs.replace(shop.task, wordings={"greet": "Good day."})).save(model_file)
    wait_until(lambda: client.start()["say"] == "Good day.")
    assert set(client.say(turn, "wool")["slots"]) == {"colour", "fabric"}


@pytest.mark.parametrize("damage", ["cut", "removed", "bad wording"])
def test_a_broken_file_leaves_the_old_model_serving(
    connect, model_file, shop, restocked, wait_until, tmp_path_factory, damage
):
    shared = tmp_path_factory.mktemp("shared")
    client = connect(model_file, shared=shared)
    turn = client.call("red")
    if damage == "cut":
        model_file.write_bytes(model_file.read_bytes()[:9000])
    elif damage == "removed":
        model_file.unlink()
    else:
        replace(shop, task=structs.replace(shop.task, wordings={"greet": "{x}"})).save(model_file)
    wait_until(lambda: client.health()["status"] == "degraded")

    for worker in (client, connect(model_file, shared=shared)):
        assert "last good model" in worker.health()["problems"]["model"]
        assert set(worker.say(turn, "wool")["slots"]) == {"colour", "fabric"}

    restocked.save(model_file)
    wait_until(lambda: client.health()["status"] == "ok")
    assert client.health()["rows"] == 33

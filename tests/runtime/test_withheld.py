"""Nothing that is withheld reaches a model, a prompt, a grammar, a reply or a log."""

import csv
import io
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askwise.runtime.server import create_app
from askwise.runtime.task import load

PRIVATE = [
    "Cost price", "Margin", "Supplier", "Internal notes", "Door code", "Seller email",
    "owner_phone", "Landlord", "Wholesale", "Comments", "wifi_password", "Consigned by",
]  # fmt: skip
NAMES = ["Gull", "Tern", "Puffin", "Skua", "Eider", "Grebe"]
SECRET = st.from_regex(r"zq[a-z]{6}|8675[0-9]{3}|zq[a-z]{3}@example\.com", fullmatch=True)


def as_csv(columns):
    csv.writer(text := io.StringIO()).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def public():
    return {
        "Name": [*NAMES],
        "Color": ["red", "blue", "green"] * 2,
        "Price": [f"${price}" for price in range(300, 900, 100)],
        "Status": ["active"] * 5 + ["draft"],
    }


@pytest.fixture(scope="module")
def trained(make_model):
    return make_model(as_csv(public()))


def overheard(model, folder, questions):
    """All that a server sends and writes while a caller fishes for secrets."""
    model.save(folder / "model")
    app = create_app(folder / "model", log=folder / "calls.db", secret="s" * 32)
    client = app.test_client()
    sent = [page := client.get("/voice").text]
    grammars = re.findall(r'<grammar[^>]* src="([^"]+)"', page)
    sent += [client.get(f"/{source}").text for source in grammars]
    assert "<grammar" in sent[-1] and "gull" in sent[-1].lower()
    turn = client.post("/api/calls", json={}).json
    for hypothesis in [{"acts": [{"type": "inform", "slot": "Name", "value": "Gull"}]}, *questions]:
        sent.append((reply := client.post(turn["next"], json={"hypotheses": [hypothesis]})).text)
        turn = reply.json if reply.status_code == 200 and not reply.json["done"] else turn
    assert "Gull" in sent[len(grammars) + 1]
    app.close()
    written = [path.read_bytes().decode("latin-1") for path in folder.glob("[mc]*")]
    return "\n".join(sent + written).lower()


@settings(max_examples=6)
@given(
    st.dictionaries(
        st.sampled_from(PRIVATE), st.lists(SECRET, min_size=6, max_size=6), min_size=1, max_size=4
    ),
    st.randoms(use_true_random=False),
)
def test_no_withheld_cell_gets_out(trained, tmp_path_factory, private, rng):
    folder = tmp_path_factory.mktemp("withheld")
    columns = list((public() | private).items())
    rng.shuffle(columns)
    (folder / "stock.csv").write_text(as_csv(dict(columns)))
    catalogue, task = load(folder / "stock.csv", [slot.name for slot in trained.catalogue.slots])
    model = replace(trained, catalogue=catalogue, task=task)

    questions = [{"text": f"what is the {header}"} for header in private]
    questions += [{"acts": [{"type": "request", "slot": header}]} for header in private]
    everything = overheard(model, folder, [*questions, {"text": "tell me more"}])

    assert not [cell for cells in private.values() for cell in cells if cell in everything]
    assert "grebe" not in everything
    stored = (folder / "model").read_bytes().decode("latin-1")
    assert not [header for header in private if header in stored]

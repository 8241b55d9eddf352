from pathlib import Path

import click

from askwise.cli._shared import FILE, json_option, print_json


@click.command()
@click.argument("model", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, help="Write here, and leave MODEL as it is.")
@json_option
def restock(model: Path, table: Path, output: Path | None, as_json: bool) -> None:
    """Replace a model's rows with a table's, without retraining."""
    from askwise.runtime import restock as library
    from askwise.runtime.model import Model

    old = Model.load(model)
    new = library.restock(old, table)
    new.save(output or model)
    added = {
        slot.name: values
        for slot, before in zip(new.catalogue.slots, old.catalogue.slots, strict=True)
        if not slot.continuous and (values := [v for v in slot.values if not before.find(v)])
    }
    rows, held = len(new.catalogue), len(old.catalogue)
    if as_json:
        print_json({"rows": rows, "rows_before": held, "new_values": added})
        return
    click.echo(f"{output or model} now holds {rows:,} rows, in place of {held:,}.")
    for name, values in added.items():
        more = f" and {len(values) - 10:,} more" * (len(values) > 10)
        click.echo(f"New in {name}: {', '.join(values[:10])}{more}")

from pathlib import Path

import click

from askwise.cli._shared import FILE, json_option, print_json, print_table

SOURCE = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("source", type=SOURCE)
@click.option("-o", "--output", type=FILE, required=True, help="The recogniser file to write.")
@click.option("--test", type=SOURCE, help="Other labelled calls, to score the confidences on.")
@json_option
def calibrate(source: Path, output: Path, test: Path | None, as_json: bool) -> None:
    """Fit a recogniser model to labelled calls, for `train --recognizer`.

    SOURCE is an unpacked DSTC2/3 folder, or askwise's JSON Lines.
    """
    from msgspec import to_builtins

    from askwise.trainer import corpus
    from askwise.trainer.corpus.files import protect

    protect(output, source, test)
    fitted = corpus.calibrate(corpus.read_dialogues(source))
    scores = to_builtins(corpus.brier(fitted.weights, corpus.read_dialogues(test))) if test else {}
    fitted.save(output)
    rates = fitted.rates()
    if as_json:
        print_json(rates | {"values": fitted.values, "turns": fitted.turns} | scores)
        return
    whole = fitted.recognizer
    parts = [("all slots", whole), *whole.slots.items()]
    print_table(
        ["", "Substituted", "Deleted", "Inserted, per turn"],
        [
            (name, f"{part.substitution:.1%}", f"{part.deletion:.1%}", f"{part.insertion:.1%}")
            for name, part in parts
        ],
        f"{fitted.values:,} slot values in {fitted.turns:,} turns",
    )
    if scores:
        click.echo("Brier score: {brier:.4f} calibrated, {raw_brier:.4f} raw.".format(**scores))
    click.echo(f"Wrote {output}. Use it with: askwise train --recognizer {output}")

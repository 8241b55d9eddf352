from pathlib import Path

import click

from askwise.cli._shared import (
    FILE,
    json_option,
    print_json,
    print_table,
    progress_bar,
    slots_option,
)

SOURCE = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("source", type=SOURCE, required=False)
@click.option("-o", "--output", type=FILE, required=True, help="The recogniser file to write.")
@click.option("--test", type=SOURCE, help="Other labelled calls, to score the confidences on.")
@click.option("--speech", is_flag=True, help="Measure the real recogniser on a table.")
@click.option("--speech-model", metavar="NAME", help="The recogniser: a hub name or a folder.")
@click.option("--snr", type=click.FloatRange(-10, 100), default=15, help="With --speech, in dB.")
@click.option("--utterances", type=click.IntRange(1, 100_000), default=400, help="With --speech.")
@slots_option
@json_option
def calibrate(
    source: Path | None,
    output: Path,
    test: Path | None,
    speech: bool,
    speech_model: str | None,
    snr: float,
    utterances: int,
    slots: list[str] | None,
    as_json: bool,
) -> None:
    """Fit a recogniser model to labelled calls, for `train --recognizer`.

    SOURCE is an unpacked DSTC2/3 folder, or askwise's JSON Lines. With --speech it is a table or a
    task file (the built-in computers by default), and the calls are synthesised.
    """
    from msgspec import to_builtins

    from askwise.runtime.output import protect
    from askwise.trainer import corpus
    from askwise.trainer.corpus import calibration, files

    protect(output, files.mark(calibration.FORMAT), source, test)
    confused = []
    if speech or speech_model:
        from askwise.runtime.language import Language
        from askwise.runtime.task import load
        from askwise.trainer.speech import DEFAULT_MODEL, Listener, confusions, drill

        listener = Listener(Language(*load(source, slots)), speech_model or DEFAULT_MODEL)
        with progress_bar("Listening") as progress:
            dialogues = drill(listener, utterances=utterances, snr=snr, progress=progress)
        confused = confusions(dialogues)
    elif source:
        dialogues = corpus.read_dialogues(source)
    else:
        raise click.UsageError("Give a SOURCE of labelled calls, or --speech.")
    fitted = corpus.calibrate(dialogues)
    scores = to_builtins(corpus.brier(fitted.weights, corpus.read_dialogues(test))) if test else {}
    fitted.save(output)
    rates = fitted.rates()
    if as_json:
        counts = {"values": fitted.values, "turns": fitted.turns}
        print_json(rates | counts | scores | {"confusions": [c._asdict() for c in confused]})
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
    if confused:
        print_table(
            ["Slot", "Said", "Heard", "Times"],
            [
                (c.slot, c.said, c.heard or "(nothing)", f"{c.times} of {c.out_of}")
                for c in confused[:30]
            ],
            "The commonest confusions",
        )
    if scores:
        click.echo("Brier score: {brier:.4f} calibrated, {raw_brier:.4f} raw.".format(**scores))
    click.echo(f"Wrote {output}. Use it with: askwise train --recognizer {output}")

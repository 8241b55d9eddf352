"""`askwise corpus`"""

from pathlib import Path

import click

from askwise.cli._shared import FILE, SOURCE, json_option, print_json, print_table

output_option = click.option("-o", "--output", type=FILE, required=True, help="The file to write.")
seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="The random seed.")
sources_argument = click.argument(
    "sources", metavar="SOURCE...", type=SOURCE, nargs=-1, required=True
)


@click.group()
def corpus() -> None:
    """Learn systems and callers from real dialogues.

    A SOURCE is an unpacked DSTC2/3 or SGD folder, a call log, or askwise's JSON Lines.
    """


@corpus.command()
@sources_argument
@output_option
@click.option(
    "--kinds",
    type=click.IntRange(1, 12),
    help="How many kinds of caller.  [default: as many as predict held-out callers best]",
)
@click.option("--report", type=FILE, help="Draw the kinds and their networks in this HTML page.")
@seed_option
@json_option
def fit(
    sources: tuple[Path, ...],
    output: Path,
    kinds: int | None,
    report: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Learn the system and the kinds of caller, for `train --callers`."""
    from askwise.runtime.output import HTML, protect, write
    from askwise.trainer import corpus
    from askwise.trainer.corpus import files, picture
    from askwise.trainer.corpus.model import FORMAT
    from askwise.trainer.corpus.traits import in_words

    protect(output, files.mark(FORMAT), *sources)
    if report:
        protect(report, HTML, output, *sources)
    dialogues = corpus.read_dialogues(*sources)
    model = corpus.fit(dialogues, kinds, seed)
    model.save(output)
    if report:
        write(report, HTML, picture.page(model).encode())
    turns, states = sum(len(dialogue.turns) for dialogue in dialogues), len(model.system.states)
    if as_json:
        counts = {"dialogues": len(dialogues), "turns": turns, "states": states}
        print_json(counts | {"kinds": len(model.callers.shares), "shares": model.callers.shares})
        return
    print_table(
        ["Kind", "Share", "What sets them apart"],
        [
            (kind + 1, f"{share:.0%}", "\n".join(in_words(model.callers, kind, 3)))
            for kind, share in enumerate(model.callers.shares)
        ],
        f"{len(dialogues):,} dialogues, {turns:,} turns, {states} system states",
    )
    usable = all(dialogue.labelled for dialogue in dialogues)
    use = f"askwise train --callers {output}" if usable else "askwise corpus score or simulate"
    click.echo(f"Wrote {output}. Use it with: {use}")
    if report:
        click.echo(f"The networks are drawn in {report}.")
    else:
        click.echo("To see the kinds and their networks on a page, add --report FILE.html.")


@corpus.command()
@click.argument("file", type=FILE)
@click.argument("source", type=SOURCE)
@json_option
def score(file: Path, source: Path, as_json: bool) -> None:
    """Measure how well the callers in FILE, from `corpus fit`, predict those in SOURCE."""
    from msgspec import to_builtins

    from askwise.trainer import corpus

    result = corpus.CorpusModel.load(file).score(corpus.read_dialogues(source))
    if as_json:
        print_json(to_builtins(result))
    else:
        click.echo(
            f"Perplexity over {result.turns:,} turns: {result.perplexity:.3f}, against a bigram's "
            f"{result.bigram_perplexity:.3f} ({result.perplexity / result.bigram_perplexity:.2f}x)."
        )
        if result.unseen > 0.05:
            click.echo(f"{result.unseen:.0%} of turns are new to the model, which flatters both.")


@corpus.command()
@click.argument("file", type=FILE)
@click.option("-n", "count", type=click.IntRange(1, 10**6), default=1000, help="How many to make.")
@output_option
@seed_option
@json_option
def simulate(file: Path, count: int, output: Path, seed: int, as_json: bool) -> None:
    """Generate dialogues, as JSON Lines, from a FILE that `corpus fit` wrote."""
    from askwise.trainer import corpus

    corpus.write_dialogues(corpus.simulate(corpus.CorpusModel.load(file), count, seed), output)
    report_written(count, output, as_json)


@corpus.command()
@sources_argument
@output_option
@json_option
def convert(sources: tuple[Path, ...], output: Path, as_json: bool) -> None:
    """Write any sources as JSON Lines, to inspect, filter or split them."""
    from askwise.runtime.output import protect
    from askwise.trainer import corpus
    from askwise.trainer.corpus.dialogues import MARK

    protect(output, MARK, *sources)
    dialogues = corpus.read_dialogues(*sources)
    corpus.write_dialogues(dialogues, output)
    report_written(len(dialogues), output, as_json)


@corpus.command()
@click.argument("sources", metavar="SOURCE SOURCE", type=SOURCE, nargs=2)
@json_option
def compare(sources: tuple[Path, Path], as_json: bool) -> None:
    """Measure how unlike two sets of dialogues are. The same set twice gives 0."""
    from msgspec import to_builtins

    from askwise.trainer import corpus

    distance = corpus.compare(*map(corpus.read_dialogues, sources))
    if as_json:
        print_json(to_builtins(distance))
    else:
        click.echo(f"D_sys {distance.d_sys:.3f} (the system's acts)")
        click.echo(f"D_usr {distance.d_usr:.3f} (the caller's acts)")


def report_written(dialogues: int, output: Path, as_json: bool) -> None:
    if as_json:
        print_json({"dialogues": dialogues})
    else:
        click.echo(f"Wrote {dialogues:,} dialogues to {output}.", err=True)

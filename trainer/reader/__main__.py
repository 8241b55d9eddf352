import time
from pathlib import Path
from typing import Any

import click
import numpy as np


@click.command(context_settings={"show_default": True})
@click.argument("sgd_train", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@click.option("--examples", type=click.IntRange(min=1), default=100_000, help="How many to learn.")
@click.option("--batch-size", type=click.IntRange(1, 1024), default=32)
@click.option("--workers", type=click.IntRange(min=1), default=1, help="Processes making examples.")
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True), default=1e-3)
@click.option("--seed", default=0)
@click.option(
    "--start", type=click.Path(exists=True, path_type=Path), help="Go on from these weights."
)
def main(sgd_train: Path, output: Path, **options: Any) -> None:
    """Learn the reader's weights. SGD_TRAIN is the Schema-Guided Dialogue set's `train` folder."""
    try:
        from askwise.trainer.reader.training import Schedule, train
    except ModuleNotFoundError as error:
        raise click.ClickException(f"{error}: pip install '.[reader]'") from error

    settings = Schedule(**options)
    began = time.monotonic()
    try:
        for checkpoint in train(sgd_train, settings):
            with output.open("wb") as file:
                np.savez(file, **checkpoint.weights)
            click.echo(
                f"{checkpoint.examples:,} examples in {time.monotonic() - began:.0f} s: "
                f"{checkpoint.right:.1%} of the held-out sentences are right"
            )
    except (OSError, ValueError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()

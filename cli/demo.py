"""`askwise demo`"""

from typing import Any

import click

from askwise.cli._shared import builtin_model
from askwise.cli.serve import serve


@click.command(
    params=[param for param in serve.params if param.name != "model"],
    context_settings=serve.context_settings,
)
@click.pass_context
def demo(context: click.Context, /, **options: Any) -> None:
    """Train the built-in task if need be, and serve it with a web phone."""
    context.invoke(serve, model=builtin_model(), **options)

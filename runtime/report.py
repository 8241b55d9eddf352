"""Self-contained HTML pages, from Jinja templates that share one frame."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def render(package: str, template: str, /, **values: object) -> str:
    """Fill a template from a package's `templates` folder.

    It can extend `base.html` and import `parts.html`. Every value is escaped, so it stays text.
    """
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("askwise.runtime")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value, places=0: f"{value:,.{places}f}"
    environment.filters["percent"] = lambda share, places=0: f"{share:.{places}%}"
    return environment.get_template(template).render(values)

"""The frame and the parts of a self-contained HTML report. Whatever is not Markup stays text."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

PAGE = Markup("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
<header><h1>{title}</h1><p>{subtitle}</p></header>
<main>{parts}</main>
</html>
""")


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


def page(title: str, subtitle: str, *parts: Markup) -> str:
    style = Markup(files("askwise.runtime").joinpath("templates/report.css").read_text())
    body = Markup("\n").join(parts)
    return str(PAGE.format(title=title, subtitle=subtitle, style=style, parts=body))


def figures(values: Mapping[str, str]) -> Markup:
    """A row of headline figures, by label."""
    cards = _each("<div><dt>{0[0]}</dt><dd>{0[1]}</dd></div>", values.items())
    return Markup('<dl class="figures">{}</dl>').format(cards)


def section(title: str, note: str, *parts: Markup, wide: bool = False) -> Markup:
    """A card. Cards sit two abreast unless `wide`."""
    template = Markup('<section class="{}"><h2>{}</h2><p>{}</p>{}</section>')
    return template.format("wide" if wide else "", title, note, Markup().join(parts))


def table(
    header: Sequence[str], rows: Sequence[Sequence[object]], bars: Sequence[float] = ()
) -> Markup:
    """A table, with a bar beside each row if `bars` gives their lengths, in any unit."""
    if not rows:
        return Markup('<p class="none">None.</p>')
    lines = [_each("<td>{}</td>", row) for row in rows]
    bar = Markup('<td class="bar"><span style="width: {:.1%}"></span></td>')
    for index, length in enumerate(bars):
        lines[index] += bar.format(length / (max(bars) or 1))
    head = _each("<th>{}</th>", [*header, ""] if bars else header)
    template = Markup("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>")
    return template.format(head, _each("<tr>{}</tr>", lines))


def _each(template: str, items: Iterable[object]) -> Markup:
    return Markup().join(Markup(template).format(item) for item in items)

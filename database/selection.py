"""From a file's table to the rows that are on offer."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.database.inference.availability import Exclusion, unsellable
from askwise.database.inference.margins import without_asides
from askwise.database.inference.marks import without_mark
from askwise.database.inference.markup import without_markup
from askwise.database.matching import fold
from askwise.database.readers.source import Source
from askwise.database.row_filter import RowFilter, conditions_by_name, filtered_out
from askwise.database.table import Mask, Table, height, take


class Selection(NamedTuple):
    """The rows on offer, and what is known of the others."""

    table: Table
    products: NDArray[np.int32] | None
    left_out: dict[str, int]  # how many rows, by the reason
    gone: Mask  # those of the source's rows that callers may be told are unavailable


def select_rows(source: Source, row_filter: RowFilter) -> Selection:
    """Leave out what cannot be sold. A column that the filter names is judged by it alone."""
    table, shop = source.table, source.shop
    conditions = conditions_by_name(row_filter, table)
    judged = {
        name: table[name] for name in (shop.stock if shop else table) if name not in conditions
    }
    exclusions: list[Exclusion] = [
        *filtered_out(conditions, table, source.decimal),
        *(shop.exclusions if shop else ()),
        *_unsellable_as_meant(judged, shop.meanings if shop else {}),
    ]
    kept = np.ones(height(table), np.bool_)
    public = kept.copy()
    left_out: Counter[str] = Counter()
    if source.asides:
        examples = ", ".join(repr(aside[:30]) for aside in source.asides[:3])
        left_out[f"headings, totals or notes, such as {examples}"] = len(source.asides)
    for reason, rows, is_public, _ in exclusions:
        left_out[reason] += int((rows & kept).sum())
        kept &= ~rows
        public &= ~rows | is_public
    if not kept.any():
        reasons = "; ".join(+left_out)
        raise ValueError(
            f"none of its rows can be sold ({reasons}); if that is wrong, say which rows to offer "
            "under [rows] in a task file"
        )
    products = shop.products[kept] if shop and shop.options else None
    if products is not None:
        products = np.unique(products, return_inverse=True)[1].astype(np.int32)
    offered = take(table, kept) if shop else without_asides(take(table, kept))
    return Selection(offered, products, dict(+left_out), public & ~kept)


def _unsellable_as_meant(table: Table, meanings: Mapping[str, str]) -> Iterator[Exclusion]:
    """Judge each column under its usual header, and give the reason under its own."""
    for exclusion in unsellable({meanings.get(name, name): table[name] for name in table}):
        reason = exclusion.reason
        reworded = (
            reason.replace(usual, own) for own, usual in meanings.items() if usual in reason
        )
        yield exclusion._replace(reason=next(reworded, reason))


def unavailable_names(source: Source, selection: Selection, naming: str | None) -> tuple[str, ...]:
    """The names of rows that have gone, unless a row on offer has the name too."""
    if naming is None or not selection.gone.any():
        return ()
    offered = set(map(fold, without_markup(selection.table[naming]).texts))
    gone = without_markup(source.table[naming].take(selection.gone)).rewrite(without_mark)
    gone = without_asides({naming: gone})[naming]
    names: Mapping[str, str] = {fold(name): name for name in gone.texts}
    return tuple(name for key, name in names.items() if key not in offered)

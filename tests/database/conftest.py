import pytest

from askwise.runtime.task import load


@pytest.fixture
def read(tmp_path):
    """The catalogue of a file with this content."""

    def read(content, name="stock.csv", slots=None):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, slots)[0]

    return read


@pytest.fixture
def column(read):
    """The column that these cells make, beside one that can always be asked about."""

    def column(*cells, name="size"):
        rows = "".join(f'{"ab"[i % 2]},"{cell}"\n' for i, cell in enumerate(cells))
        return read(f"group,{name}\n{rows}").columns[name]

    return column

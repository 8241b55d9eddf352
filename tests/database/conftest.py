import msgspec
import pytest

from askwise.runtime.task import load


@pytest.fixture
def read(tmp_path):
    """The catalogue of a file with this content, under any settings of a task file."""

    def read(content, file="stock.csv", slots=None, **settings):
        path = tmp_path / file
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if settings:
            path = tmp_path / "task.toml"
            path.write_bytes(msgspec.toml.encode({"table": file, **settings}))
        return load(path, slots)[0]

    return read


@pytest.fixture
def column(read):
    """The column that these cells make, beside one that can always be asked about."""

    def column(*cells, name="size"):
        rows = "".join(f'{"ab"[i % 2]},"{cell}"\n' for i, cell in enumerate(cells))
        return read(f"group,{name}\n{rows}", shown=[name]).columns[name]

    return column


@pytest.fixture
def kayaks(read):
    """The catalogue of four kayaks with further columns, each given by its header and cells."""

    def kayaks(more, **settings):
        table = {"Name": ["Gull", "Tern", "Puffin", "Skua"], "Color": ["red", "blue"] * 2, **more}
        rows = [list(table), *zip(*table.values(), strict=True)]
        lines = [",".join(f'"{cell}"' for cell in row) for row in rows]
        return read("\n".join([*lines, ""]), **settings)

    return kayaks

"""A wheel holds only the packages and the kinds of file that pyproject.toml names."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def test_every_source_file_goes_into_the_wheel():
    shipped = set()
    for package in SETUP["packages"]:
        folder = ROOT.joinpath(*package.split(".")[1:])
        for pattern in ("*.py", *SETUP["package-data"]["*"]):
            shipped.update(folder.glob(pattern))
    for folder in SETUP["package-dir"].values():
        files = [path for path in (ROOT / folder).rglob("*.*") if path.suffix != ".pyc"]
        assert [path for path in files if path not in shipped] == []

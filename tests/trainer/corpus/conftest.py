import tarfile

import pytest

from askwise.trainer import corpus


@pytest.fixture(scope="session")
def corpora(data, tmp_path_factory):
    """The public corpora, unpacked."""
    folder = tmp_path_factory.mktemp("corpora")
    for archive in (data / "corpora").glob("*.tar.xz"):
        with tarfile.open(archive) as files:
            files.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def dstc2(corpora):
    """Calls to train on, and those of other callers."""
    calls = corpus.read_dialogues(corpora / "dstc2-train")
    return corpus.hold_out(calls, 0.3, seed=10)


@pytest.fixture(scope="session")
def fitted(dstc2):
    return corpus.fit(dstc2[0], kinds=2)

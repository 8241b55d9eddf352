"""Training on a real Dask scheduler with two worker processes, on loopback."""

import json
import subprocess
import sys
import time

import pytest

from askwise.trainer import evaluate, train

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        command = [sys.executable, "-m", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        return subprocess.Popen([*command, "--scheduler-file", file], stderr=subprocess.DEVNULL)

    file, loopback = tmp_path / "scheduler.json", ["--dashboard-address", "127.0.0.1:0"]
    processes = [start("distributed.cli.dask_scheduler", "--port", "0", *loopback)]
    processes += [start("distributed.cli.dask_worker", "--no-nanny", *loopback) for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cluster):
    address, (_, *workers) = cluster
    local = train(dialogues=15_000, seed=3)

    def kill_halfway(share):
        if share > 0.5 and workers[0].poll() is None:
            workers[0].kill()
            time.sleep(0.1)

    remote = train(dialogues=15_000, seed=3, cluster=address, progress=kill_halfway)
    assert workers[0].poll() is not None
    assert remote.fingerprint == local.fingerprint
    assert evaluate(remote, dialogues=2_000, cluster=address) == evaluate(local, dialogues=2_000)


def test_the_loss_of_the_scheduler_is_reported(cluster):
    address, (scheduler, *_) = cluster
    with pytest.raises((ValueError, OSError), match=r"cluster|closed"):
        train(dialogues=15_000, cluster=address, progress=lambda share: scheduler.kill())

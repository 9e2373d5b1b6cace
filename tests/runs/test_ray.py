"""`qg ask --ray`, on a real cluster of two nodes on the loopback address."""

import gzip
import os
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from helpers import ROOT, facts, start, write_jsonl

from qg_plugin.runs.ray_workers import OFFLINE

ASK = "ask a.jsonl --model copy --samples 1 --beam 1"
# `ray start` reports over HTTPS that its reports are off.
CLUSTER = OFFLINE | {"https_proxy": "http://", "no_proxy": "127.0.0.1", "PYTHONPATH": str(ROOT)}
NODES = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
for _ in range(2):
    cluster.add_node(num_cpus=1, include_dashboard=False)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture
def cluster(monkeypatch, tmp_path_factory):
    """The process that all of its own descend from, and its address."""
    for name, value in CLUSTER.items():
        monkeypatch.setenv(name, value)
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with start(f"python -c '{NODES}'", tmp_path_factory.mktemp("nodes"), **pipes) as nodes:
        yield psutil.Process(nodes.pid), nodes.stdout.readline().strip()


def workers(root):
    """Those that have loaded the model, by their node's process."""
    found = {}
    for process in root.children(recursive=True):
        with suppress(psutil.Error):
            is_ours = "MapWorker" in " ".join(process.cmdline())
            if is_ours and any("onnxruntime" in part.path for part in process.memory_maps()):
                found[process.ppid()] = process
    return found


def test_two_nodes_write_what_one_process_does_though_a_worker_is_killed(qg, tmp_path, cluster):
    root, address = cluster
    rows = [{"id": f"d{n}", "context": text} for n, text in enumerate(facts(6500))]
    rows[5000], rows[6000]["context"] = "bad", " "
    write_jsonl(tmp_path / "a.jsonl", rows)
    with pytest.raises(SystemExit, match="1 record could not be read"):
        qg(*ASK.split(), "-o", "here.jsonl")

    command = f"qg {ASK} -o ray.jsonl --ray {address}"
    with start(command, tmp_path, stderr=subprocess.PIPE) as run:
        while len(busy := workers(root)) < 2 and run.poll() is None:
            time.sleep(0.05)
        assert len(busy) == 2, run.stderr.read()
        busy.popitem()[1].kill()
        assert not (tmp_path / "ray.jsonl").exists()
        messages = run.communicate(timeout=300)[1]
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "here.jsonl").read_bytes(), messages
    assert "qg: error: a.jsonl, line 5001: " in messages
    assert "qg: a.jsonl, line 6001: nothing to ask" in messages


def test_a_local_ray_goes_on_from_a_local_run_and_keeps_to_this_machine(qg, tmp_path):
    data = write_jsonl(tmp_path / "a", [{"text": text} for text in facts(3000)]).read_bytes()
    (tmp_path / "a.jsonl.gz").write_bytes((packed := gzip.compress(data))[:-100])
    command = ASK.replace(".jsonl", ".jsonl.gz")
    with pytest.raises(SystemExit, match="cut short"):
        qg(*command.split(), "-o", "q.jsonl")
    (tmp_path / "a.jsonl.gz").write_bytes(packed)
    addresses = set()
    flags = "-o q.jsonl --ray local --workers 1"
    with start(f"qg {command} {flags}", tmp_path, stderr=subprocess.PIPE) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                for process in psutil.Process(run.pid).children(recursive=True):
                    addresses |= {one.laddr.ip for one in process.net_connections("tcp")}
            time.sleep(0.5)
        assert "going on after 2,048 questions" in run.stderr.read()
    assert set() < addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert (tmp_path / "q.jsonl").read_text() == qg(*command.split(), "--format", "jsonl").out


def test_what_ray_cannot_do_is_refused_before_it_starts(qg_error, tmp_path):
    os.mkfifo(tmp_path / "a.jsonl")
    assert "not a pipe" in qg_error(*ASK.split(), "--ray", "local")
    assert "on a node of the cluster" in qg_error(*ASK.split(), "--ray", "ray://head:10001")
    assert "cpu or cuda" in qg_error(*ASK.split(), "--ray", "local", "--device", "cuda:1")

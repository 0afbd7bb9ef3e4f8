import json
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import pytest
from distributed import LocalCluster

from hopfield_vlsi import Design, Hardware, SimulatorError, save
from hopfield_vlsi.cli.app import run
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.studies import chunking
from hopfield_vlsi.studies.cluster import dask_executor
from hopfield_vlsi.studies.runner import StudyOptions
from hopfield_vlsi.studies.sweeps import sweep
from hopfield_vlsi.studies.yields import estimate_yield


def summary(design, chips, **options):
    return estimate_yield(design, chips, replay=0, options=StudyOptions(**options)).summary()


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as started:
        yield started


def test_the_result_does_not_depend_on_chunks_or_threads(memory, monkeypatch):
    design = replace(memory, hardware=replace(memory.hardware, thermal_noise=True, stuck_open=0.01))
    whole = summary(design, 400)
    monkeypatch.setattr(chunking, "FIRST_CHUNK", 7)
    monkeypatch.setattr(chunking, "CHUNK_OUTPUTS", 1)
    with ThreadPoolExecutor(3) as pool:
        assert summary(design, 400, executor=pool) == whole


def test_progress_rises_to_the_total(memory):
    calls = []
    sweep(memory, {"gain": "1,2"}, 500, options=StudyOptions(progress=lambda *call: calls.append(call)))
    assert calls == sorted(set(calls))
    assert calls[0][0] < 500
    assert calls[-1] == (1000, 1000)


def test_a_process_pool_gives_the_same_sweep_until_it_breaks():
    design, values = Design(ADC(2), hardware=Hardware(resistor_sigma=0.1)), {"gain": "10,20"}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        options = StudyOptions(executor=pool)
        assert sweep(design, values, 200, options=options).summary() == sweep(design, values, 200).summary()
        pool.submit(os._exit, 1)
        with pytest.raises(SimulatorError, match="workers were lost"):
            sweep(design, values, 200, options=options)


def test_dask_survives_a_worker_killed_mid_run(memory, cluster, monkeypatch):
    monkeypatch.setattr(chunking, "CHUNK_OUTPUTS", 4000)
    victim, killed_at = cluster.workers[0].pid, []

    def kill(done, total):
        if done > total / 10 and not killed_at:
            os.kill(victim, signal.SIGKILL)
            killed_at.append(done)

    with dask_executor(cluster.scheduler_address) as executor:
        assert summary(memory, 40_000, executor=executor, progress=kill) == summary(memory, 40_000)
    assert killed_at[0] < 20_000


@pytest.mark.ngspice
def test_the_command_runs_ngspice_on_the_cluster(memory, cluster, tmp_path, capsys, monkeypatch):
    design = replace(memory, hardware=Hardware(offset_sigma=0.08))
    path, fast = save(design, tmp_path / "design.toml"), summary(design, 12)
    monkeypatch.setenv("HOPFIELD_NGSPICE", "only-the-workers-have-one")
    arguments = ["--chips", "12", "--engine", "ngspice", "--scheduler", cluster.scheduler_address]
    assert run(["yield", str(path), *arguments, "--checkpoint", str(tmp_path / "saved"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["yield"], result["wrong_by_neuron"]) == (fast["yield"], fast["wrong_by_neuron"])
    assert 0 < result["yield"] < 1

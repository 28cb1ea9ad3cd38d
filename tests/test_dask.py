"""A real local cluster, with worker processes on loopback."""

import os
import signal

import dask
import dask.array
import nearfar
import nearfar.dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from helpers import blobs

X, y = blobs(1200, 7, 6, apart=0.8)
X[:, 0] *= 30
RECIPES = [
    "pca(n_components=3)",
    "lda",
    "mmc",
    "lpp",
    "npe",
    "udp",
    "slpp",
    "slpp(k=4)",
    "cmvm",
    "lde",
    "lfda",
]
RECIPES += [
    "mfa",
    "mfa(k_between=700)",
    "lsda",
    "lmmde",
    "lge_mmc",
    "standardize+pca(n_components=5)+lsda",
    "lmnn(max_iter=4)",
    "lda+lmnn(max_iter=4)",
]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def spread(rows, load=np.copy):
    """Blocks that tasks load, so that one which is lost can be loaded again."""
    blocks = [(dask.delayed(load)(block), block.shape) for block in np.array_split(rows, 3)]
    return dask.array.concatenate([dask.array.from_delayed(*block, rows.dtype) for block in blocks])


def assert_equals_one_machine(model, recipe):
    expected = nearfar.Recipe(recipe).fit(X, y).transform(X)
    np.testing.assert_allclose(model.transform(X), expected, atol=1e-7 * np.abs(expected).max())


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_cluster_fit_equals_one_machine(client, recipe):
    assert_equals_one_machine(
        nearfar.dask.fit(recipe, spread(X), dask.array.from_array(y, 500)), recipe
    )


def test_a_worker_may_be_killed_midway(client, tmp_path):
    def load(block):
        (tmp_path / f"load-{len(os.listdir(tmp_path))}").touch()
        if len(os.listdir(tmp_path)) > 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    assert_equals_one_machine(nearfar.dask.fit("lsda", spread(X, load), y), "lsda")
    assert (tmp_path / "killed").exists()


def test_no_task_holds_all_the_rows(monkeypatch):
    held, run = [], nearfar.dask._run
    monkeypatch.setattr(
        nearfar.dask,
        "_run",
        lambda task, order, *parts: held.append(len(order)) or run(task, order, *parts),
    )
    rows, labels = blobs(8000, 4, 5)
    with dask.config.set(scheduler="synchronous"):
        nearfar.dask.fit("lsda", dask.array.from_array(rows, (1000, 2)), labels)
    assert 0 < max(held) <= 2500


def test_transform_and_neighbors(client, tmp_path):
    nearfar.dask.fit("lda", spread(X), y).save(tmp_path / "model")
    model = nearfar.load(tmp_path / "model")
    np.testing.assert_allclose(
        nearfar.dask.transform(model, spread(X)).compute(), model.transform(X), atol=1e-12
    )
    tied = X.round()
    found = nearfar.dask.neighbors(spread(tied[:900]), spread(tied[900:]), k=5)
    np.testing.assert_array_equal(found, nearfar.neighbors(tied[:900], tied[900:], k=5))


def test_refusals_name_their_cause(client):
    with pytest.raises(ValueError, match="ladp cannot be fitted on a cluster"):
        nearfar.dask.fit("ladp", spread(X), y)
    with pytest.raises(ValueError, match="NaN"):
        nearfar.dask.fit("lda", spread(np.where(X > 3, np.nan, X)), y)


def test_tasks_in_this_process_run_on_a_single_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with dask.config.set(scheduler="threads"):
        assert_equals_one_machine(nearfar.dask.fit("lsda", spread(X), y), "lsda")

"""The jobs: the headline table, then a grid of other shapes, types and sets."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import files
import numpy as np
import orl_table
import scipy.special
import sets
import sides
from job import Job, as_accurate, same_neighbours, same_subspace
from scipy.spatial.distance import cdist
from sets import Array, Labelled
from sides import SEARCH_PEERS, ours, scikit_lda, scikit_pca

Loader = Callable[[], Labelled]


def fashion50(rows: int) -> Callable[[], tuple[Array, ...]]:
    """Pixels run from 0 to 1 here: in raw units, the peers' metric learners hardly converge."""

    def load() -> tuple[Array, ...]:
        X, y = sets.fashion50()
        return X[:rows] / 255, y[:rows], X[60_000:] / 255, y[60_000:]

    return load


def fashion(dtype: str) -> tuple[Array, ...]:
    X, y = sets.fashion()
    return X[:60_000].astype(dtype), y[:60_000], X[60_000:].astype(dtype), y[60_000:]


def with_probes(load: Loader, share: float = 1.0) -> Callable[[], tuple[Array, ...]]:
    """Trains on a share of the rows. If that is all, the probes are noisy copies of a fifth."""

    def split() -> tuple[Array, ...]:
        X, y = load()
        train, test = np.split(np.random.default_rng(0).permutation(len(y)), [int(share * len(y))])
        if share == 1:
            noise = np.random.default_rng(1).normal(size=(len(y[::5]), X.shape[1]))
            return X, y, X[::5] + noise * X.std(0), y[::5]
        return X[train], y[train], X[test], y[test]

    return split


def search(name: str, load: Callable[[], tuple[Array, ...]], **options: Any) -> Job:
    return Job(
        f"10-NN, {name}",
        lambda: load()[::2],
        sides.our_search,
        SEARCH_PEERS,
        same_neighbours,
        **options,
    )


def probes(name: str, load: Callable[[], tuple[Array, ...]]) -> Job:
    def data() -> tuple[Array, Array]:
        return load()[0][:10_000].astype("f4"), load()[2][:500].astype("f4")

    return Job(
        f"500 single probes, {name}",
        data,
        sides.our_probes,
        {"FAISS": sides.faiss_probes},
        same_neighbours,
        2,
    )


def lda(
    name: str, load: Callable[[], tuple[Array, ...]], wide: bool = False, **options: Any
) -> Job:
    peers = {"scikit-learn": scikit_lda("svd")} | (
        {} if wide else {"scikit-learn, eigen": scikit_lda("eigen")}
    )
    return Job(f"LDA, {name}", load, ours("lda"), peers, as_accurate, **options)


def pca(
    name: str, load: Callable[[], tuple[Array, ...]], kept: float, solvers: str, **options: Any
) -> Job:
    recipe = f"pca({'energy' if kept < 1 else 'n_components'}={kept})"
    peers = {f"scikit-learn, {solver}": scikit_pca(kept, solver) for solver in solvers.split()}
    return Job(f"PCA to {kept}, {name}", load, ours(recipe), peers, holds_as_much, **options)


def holds_as_much(ours: Array, theirs: Array, X: Array, *_: Any) -> bool:
    centred = X[:: len(X) // 20_000 + 1] - X.mean(0, dtype=float)
    return (
        ours.shape == theirs.shape
        and ((centred @ ours.T) ** 2).sum() >= 0.999 * ((centred @ theirs.T) ** 2).sum()
    )


def lmnn_loss(components: Array, X: Array, y: Array, *_: Any) -> float:
    """The reference's objective, a block of rows at a time."""
    embedded, loss = X @ components.T, 0.0
    for label in np.unique(y):
        kin, rivals = np.flatnonzero(y == label), embedded[y != label]
        targets = kin[
            np.argsort(cdist(X[kin], X[kin]) + np.diag(np.full(len(kin), np.inf)), 1)[:, :3]
        ]
        pulls = ((embedded[kin, None] - embedded[targets]) ** 2).sum(2)
        pushes = (
            (embedded[kin] ** 2).sum(1)[:, None] + (rivals**2).sum(1) - 2 * embedded[kin] @ rivals.T
        )
        loss += pulls.sum() + sum(
            np.maximum(1 + pull[:, None] - pushes, 0).sum() for pull in pulls.T
        )
    return loss / 2


def nca_loss(components: Array, X: Array, y: Array, *_: Any) -> float:
    squared = cdist(X @ components.T, X @ components.T, "sqeuclidean")
    np.fill_diagonal(squared, np.inf)
    return float((scipy.special.softmax(-squared, axis=1) * (y[:, None] != y)).sum())


def lfda_criterion(components: Array, X: Array, y: Array, *_: Any) -> float:
    """Sugiyama's trace ratio on the nine leading directions, a class at a time."""
    Z = (X - X.mean(0)) @ components[:9].T
    between, within = Z.T @ Z, np.zeros((9, 9))
    for label in np.unique(y):
        kin = Z[y == label]
        squared = cdist(X[y == label], X[y == label], "sqeuclidean")
        scale = np.sqrt(np.partition(squared, 7, 1)[:, 7])
        affinity = np.exp(-squared / np.outer(scale, scale))
        local = kin.T @ (affinity.sum(1)[:, None] * kin - affinity @ kin)
        within += local / len(kin)
        between += (local - len(kin) ** 2 * np.cov(kin.T, bias=True)) / len(y) - local / len(kin)
    return float(np.trace(np.linalg.solve(within, between)))


def learner(stage: str, name: str, load: Callable[[], tuple[Array, ...]], must: float = 1) -> Job:
    """Runs to the objective that the peer reaches in 50 iterations."""
    loss, peer = {
        "lmnn": (lmnn_loss, {"PyLMNN": sides.pylmnn}),
        "nca": (nca_loss, {"scikit-learn": sides.scikit_nca}),
    }[stage]
    side = ours(stage + "(regularization=0,balance=false,max_iter={})")

    def steps(goal: float, *data: Array) -> int:
        ladder = (2, 4, 6, 9, 14, 20, 30, 45, 70, 100, 200)
        return next((n for n in ladder if loss(side(*data, n)(), *data) <= goal), ladder[-1])

    return Job(
        f"{stage.upper()}, {name}",
        load,
        side,
        peer,
        lambda a, b, *_: a <= b,
        must,
        digest=loss,
        target=steps,
    )


def default_learner(stage: str, name: str, load: Callable[[], tuple[Array, ...]]) -> Job:
    peers = learner(stage, name, load).peers
    return Job(f"default {stage}, {name}", load, ours(stage), peers, as_accurate, 3)


def graph_method(name: str) -> Job:
    shrinkage = {} if name in ("lmmde", "lge_mmc") else {"shrinkage": 0.1}
    settings = (
        "n_components=9"
        + ",shrinkage=0.1" * bool(shrinkage)
        + ",balance=false" * (name not in ("lpp", "npe", "udp"))
    )
    peers = {"reference.py": sides.dense_reference(name, 9, **shrinkage)}
    return Job(
        f"{name}, F 5,000x50",
        fashion50(5000),
        ours(f"{name}({settings})"),
        peers,
        same_subspace,
        10,
    )


def table_file(name: str, make: Callable[[], Array]) -> Job:
    def data() -> tuple[Path]:
        path = sets.CACHE / name
        if not path.exists():
            X = make()
            files.save(path, X, np.arange(len(X)) % 10)
        return (path,)

    peers = {files.READERS[Path(name).suffix]: files.peer_reader}
    must = 2 if name.endswith("csv") else 1
    return Job(
        f"read {name}", data, sides.our_reader, peers, lambda a, b, _: np.allclose(a, b), must
    )


def as_rows(job: Job) -> Job:
    """The same, but the peer too must hand over its values row after row."""

    def side(path: Path) -> sides.Call:
        read = files.peer_reader(path)
        return lambda: np.ascontiguousarray(read())

    return replace(job, name=f"{job.name}, as rows", peers=dict.fromkeys(job.peers, side))


def photo_folder(kind: str) -> Job:
    def data() -> tuple[Path]:
        from PIL import Image

        path = sets.CACHE / kind
        for number, source in enumerate(
            sorted(sets.folder().glob("orl/*/*.pgm")) if not path.exists() else []
        ):
            (path / f"{number // 10:02}").mkdir(parents=True, exist_ok=True)
            Image.open(source).save(path / f"{number // 10:02}/{number % 10}.{kind}")
        return (path,)

    def check(ours: Array, theirs: Array, _: Path) -> bool:
        return bool(np.abs(ours - theirs.astype(float)).mean() < 0.5)

    return Job(
        f"read 400 {kind} photos", data, sides.our_reader, {"Pillow": sides.pillow_reader}, check, 2
    )


def constrained(stage: str, name: str, load: Loader) -> Job:
    """Learns from 500 triplets, or their 1,000 pairs, and is judged on 3,000 among other rows."""

    def data() -> tuple[Array, ...]:
        (X, y), random = load(), np.random.default_rng(1)

        def draw(rows: Array, count: int) -> Array:
            kin = [rows[(y[rows] == y[a]) & (rows != a)] for a in rows]
            anchors = random.integers(0, len(rows), count)
            rivals = [random.choice(rows[y[rows] != y[rows[a]]]) for a in anchors]
            return np.column_stack(
                [rows[anchors], [random.choice(kin[a]) for a in anchors], rivals]
            )

        given, unseen = np.array_split(random.permutation(len(y)), 2)
        return X, draw(given, 500), draw(unseen, 3000)

    def right(components: Array, X: Array, _: Array, unseen: Array) -> float:
        anchor, near, far = (X @ components.T)[unseen.T]
        return float(np.mean(((anchor - near) ** 2).sum(1) < ((anchor - far) ** 2).sum(1)))

    peers = {"metric-learn": sides.metric_learn_constraints(stage)}
    return Job(
        f"{stage}, {name}",
        data,
        sides.our_constraints(stage),
        peers,
        lambda a, b, *_: a >= b,
        digest=right,
    )


YALE, ORL = (with_probes(partial(sets.matlab, name)) for name in ("YaleB_32x32", "ORL_64x64"))
GRAPH_METHODS = "lpp slpp npe udp cmvm mfa lde lfda lsda lmmde lge_mmc ladp"

HEADLINE = [
    learner("lmnn", "F 5,000x50", fashion50(5000), 10),
    learner("lmnn", "F 20,000x50", fashion50(20_000), 10),
    learner("nca", "F 5,000x50", fashion50(5000), 10),
    default_learner("lmnn", "F 5,000x50", fashion50(5000)),
    default_learner("nca", "F 5,000x50", fashion50(5000)),
    Job(
        "LFDA, F 60,000x50",
        fashion50(60_000),
        ours("lfda(n_components=50,shrinkage=0,balance=false)"),
        {"metric-learn": sides.metric_learn_lfda},
        lambda a, b, *_: a >= b,
        5,
        digest=lfda_criterion,
    ),
    Job(
        "default lfda, F 60,000x50",
        fashion50(60_000),
        ours("lfda(n_components=50)"),
        {"metric-learn": sides.metric_learn_lfda},
        as_accurate,
        5,
    ),
    lda("F 60,000x784 f32", partial(fashion, "f4"), must=3, gigaflops=36.9),
    lda("Yale B 2,414x1,024", YALE, must=3, gigaflops=2.5),
    lda("ORL 400x4,096", ORL, wide=True, must=4, gigaflops=0.66),
    pca("Yale B", YALE, 0.98, "full covariance_eigh", must=2, gigaflops=2.5),
    pca("F 60,000x784 f32", partial(fashion, "f4"), 50, "covariance_eigh", gigaflops=36.9),
    pca("F 60,000x784 8-bit", partial(fashion, "u1"), 50, "covariance_eigh", gigaflops=36.9),
    search("10,000 in F 60,000x784", partial(fashion, "f4"), must=3, gigaflops=941),
    search(
        "10,000 in F 60,000x50",
        lambda: tuple(a.astype("f4") for a in fashion50(60_000)()),
        must=2,
        gigaflops=60,
    ),
    *map(graph_method, GRAPH_METHODS.split()),
    Job(
        "the ORL table",
        orl_table.data,
        orl_table.ours,
        {"reference.py": orl_table.dense},
        lambda a, b, *_: np.allclose(a, b, atol=0.002),
        4,
    ),
    Job(
        "tuning lge_mmc over 108 settings, COIL20 x50",
        with_probes(lambda: reduced(SETS["COIL20"]), 0.5),
        sides.our_tuning,
        {"GridSearchCV": sides.grid_search},
        as_accurate,
        10,
    ),
    probes("F 10,000x784", partial(fashion, "f4")),
    probes("F 10,000x50", fashion50(10_000)),
    probes("noise 10,000x128", with_probes(partial(sets.clusters, 10_500, 128, 2, 0), 0.96)),
    table_file("integers.csv", lambda: sets.fashion()[0][:20_000]),
    table_file("decimals.csv", lambda: sets.clusters(200_000, 50, 2)[0].round(4)),
    table_file("full-precision.csv", lambda: sets.clusters(100_000, 50, 2)[0]),
    *map(photo_folder, ["pgm", "png", "jpg"]),
]

SETS: dict[str, Loader] = {
    "Isolet": partial(sets.matlab, "Isolet"),
    "COIL20": partial(sets.matlab, "COIL20"),
    "deep features": partial(sets.matlab, "amazon_googlenet"),
    "letter": sets.letter,
    "tiny 150x4": partial(sets.clusters, 190, 4, 3),
    "wide 300x20,000": partial(sets.clusters, 375, 20_000, 10),
    "tall 200,000x8": partial(sets.clusters, 250_000, 8, 2),
    "2,000 classes, 20,000x128 f32": partial(sets.clusters, 25_000, 128, 2000, dtype="f4"),
    "noise 20,000x64 f32": partial(sets.clusters, 25_000, 64, 2, 0, "f4"),
    "noise 8,000x512 8-bit": partial(sets.clusters, 10_000, 512, 2, 0, "u1"),
}
EMBEDDINGS = table_file("embeddings.parquet", lambda: sets.clusters(100_000, 128, 2, dtype="f4")[0])
WIDE_SETS = ("COIL20", "deep features", "wide 300x20,000")


def grid(name: str, load: Loader) -> list[Job]:
    split = with_probes(load, 0.8)
    solvers = "full randomized" + " covariance_eigh" * (not name.startswith("wide"))
    # FAISS works in f32 alone, so sets of another type are also searched as f32.
    single = [search(f"{name}, as f32", lambda: tuple(part.astype("f4") for part in split()))] * (
        not name.endswith("f32")
    )
    return [
        search(name, split),
        *single,
        lda(name, split, name in WIDE_SETS),
        pca(name, split, 3, solvers),
    ]


def reduced(load: Loader) -> Labelled:
    X, y = (part[:2500] for part in load())
    centred = X - X.mean(0)
    return centred @ np.linalg.svd(centred, full_matrices=False)[2][
        :50
    ].T / centred.std() / X.shape[1] ** 0.5 * 5, y


GRID = [
    *(job for name, load in SETS.items() for job in grid(name, load)),
    *(
        default_learner(
            stage, f"{name}, up to 2,000x50", with_probes(partial(reduced, SETS[name]), 0.8)
        )
        for name in (
            "Isolet",
            "COIL20",
            "deep features",
            "letter",
            "tiny 150x4",
            "noise 20,000x64 f32",
        )
        for stage in ("lmnn", "nca")
    ),
    *(
        constrained(stage, f"{name}, up to 2,500x50", partial(reduced, SETS[name]))
        for name in ("Isolet", "COIL20", "letter")
        for stage in ("pairs", "triplets")
    ),
    pca("deep features", with_probes(SETS["deep features"]), 900, "full covariance_eigh"),
    EMBEDDINGS,
    as_rows(EMBEDDINGS),
    *(table_file(f"Isolet{suffix}", lambda: SETS["Isolet"]()[0]) for suffix in files.WRITERS),
    *map(photo_folder, ["gif", "bmp", "tif"]),
]

JOBS = {job.name: job for job in HEADLINE + GRID}

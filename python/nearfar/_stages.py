"""A class for each stage. scripts/generate.py writes this file."""

from collections.abc import Hashable
from typing import Any, ClassVar, Literal

from nearfar._jobs import RandomState
from nearfar._transformers import Stage

__all__ = [
    "CMVM",
    "LADP",
    "LDA",
    "LDE",
    "LFDA",
    "LGEMMC",
    "LLE",
    "LMMDE",
    "LMNN",
    "LPP",
    "LSDA",
    "MFA",
    "MMC",
    "NCA",
    "NPE",
    "PCA",
    "RCA",
    "SLPP",
    "UDP",
]


class PCA(Stage):
    """Principal component analysis: the directions of largest variance.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None keeps all that energy allows.
    energy : float
        Keep the fewest dimensions that hold this share of the variance.
    whiten : bool
        Give every dimension a variance of 1.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "pca"
    _supervised = False
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "energy": 1.0,
        "whiten": False,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        energy: float = 1.0,
        whiten: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.energy = energy
        self.whiten = whiten
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LDA(Stage):
    """Linear discriminant analysis: class means far apart, against the spread within classes.

    It keeps at most one dimension less than there are classes. Any shrinkage above 0 makes it
    regularised LDA, and `pca+lda(shrinkage=0)` is Fisherfaces.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None is one less than the classes.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lda"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class MMC(Stage):
    """The maximum margin criterion (Li, Jiang and Zhang, 2006): the scatter between classes minus
    that within them.

    It is not metric-learn's `MMC`.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    alpha : float
        Weight of the scatter within classes.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "mmc"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "alpha": 1.0,
        "balance": True,
        "unlabelled_weight": 10.0,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        alpha: float = 1.0,
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LPP(Stage):
    """Locality preserving projections (He and Niyogi, 2003): neighbours stay together. It needs no
    labels.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int
        Neighbours of each sample.
    radius : float | Literal["auto"]
        Link all samples within this distance, in place of k.
    weights : Literal["binary", "heat"]
        binary gives each link the weight 1, and heat exp(-d²/width).
    width : float | Literal["auto"]
        Width of the heat kernel. auto is the mean squared length of a link.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lpp"
    _supervised = False
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 5,
        "radius": "auto",
        "weights": "binary",
        "width": "auto",
        "shrinkage": "auto",
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 5,
        radius: float | Literal["auto"] = "auto",
        weights: Literal["binary", "heat"] = "binary",
        width: float | Literal["auto"] = "auto",
        shrinkage: float | Literal["auto"] = "auto",
        exact: bool | Literal["auto"] = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.radius = radius
        self.weights = weights
        self.width = width
        self.shrinkage = shrinkage
        self.exact = exact
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class SLPP(Stage):
    """Supervised locality preserving projections: kin stay together.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int | None
        Kin that each sample is linked to. None is its whole class.
    weights : Literal["binary", "heat"]
        binary gives each link the weight 1, and heat exp(-d²/width).
    width : float | Literal["auto"]
        Width of the heat kernel. auto is the mean squared length of a link.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "slpp"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": None,
        "weights": "binary",
        "width": "auto",
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int | None = None,
        weights: Literal["binary", "heat"] = "binary",
        width: float | Literal["auto"] = "auto",
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.weights = weights
        self.width = width
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class NPE(Stage):
    """Neighbourhood preserving embedding (He et al., 2005): each sample stays where its neighbours
    would rebuild it. It needs no labels.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int
        Neighbours that rebuild each sample.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "npe"
    _supervised = False
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 5,
        "shrinkage": "auto",
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 5,
        shrinkage: float | Literal["auto"] = "auto",
        exact: bool | Literal["auto"] = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.shrinkage = shrinkage
        self.exact = exact
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LLE(Stage):
    """Locally linear embedding (Roweis and Saul, 2000): a nonlinear embedding without labels.

    A new sample is placed with the weights that rebuild it from its neighbours. Beyond 2,500
    rows, a seeded sample of that size is embedded and the other rows are placed likewise.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None is 16, or one less than the classes if that is more.
    k : int
        Neighbours that rebuild each sample.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lle"
    _supervised = False
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 5,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 5,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class UDP(Stage):
    """Unsupervised discriminant projection (Yang et al., 2007): mutual neighbours together, all
    other pairs apart.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int
        Neighbours of each sample.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "udp"
    _supervised = False
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 5,
        "shrinkage": "auto",
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 5,
        shrinkage: float | Literal["auto"] = "auto",
        exact: bool | Literal["auto"] = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.shrinkage = shrinkage
        self.exact = exact
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class CMVM(Stage):
    """Constrained maximum variance mapping (Li et al., 2008): all rivals apart, neighbours
    together.

    It is built from the LMMDE paper's description.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int
        Neighbours of each sample, of any class.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "cmvm"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 5,
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 5,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class MFA(Stage):
    """Marginal Fisher analysis (Yan et al., 2007): each class's closest rival pairs apart, near
    kin together.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k_within : int
        Kin that each sample is linked to.
    k_between : int
        Rival pairs of each class.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "mfa"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k_within": 5,
        "k_between": 100,
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k_within: int = 5,
        k_between: int = 100,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k_within = k_within
        self.k_between = k_between
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LDE(Stage):
    """Local discriminant embedding (Chen, Chang and Liu, 2005): near rivals apart, near kin
    together.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k_within : int
        Kin that each sample is linked to.
    k_between : int
        Rivals that each sample is linked to.
    weights : Literal["binary", "heat"]
        binary gives each link the weight 1, and heat exp(-d²/width).
    width : float | Literal["auto"]
        Width of the heat kernel. auto is the mean squared length of a link in each graph.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lde"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k_within": 5,
        "k_between": 10,
        "weights": "binary",
        "width": "auto",
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k_within: int = 5,
        k_between: int = 10,
        weights: Literal["binary", "heat"] = "binary",
        width: float | Literal["auto"] = "auto",
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k_within = k_within
        self.k_between = k_between
        self.weights = weights
        self.width = width
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LFDA(Stage):
    """Local Fisher discriminant analysis (Sugiyama, 2007): LDA in which far-off kin need not meet.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int
        The kin whose distance sets each sample's local scale.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lfda"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 7,
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 7,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LSDA(Stage):
    """Locality sensitive discriminant analysis (Cai et al., 2007): near kin together, near rivals
    apart.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k_within : int
        Kin that each sample is linked to.
    k_between : int
        Rivals that each sample is linked to.
    alpha : float
        Weight of the rivals against the kin.
    mutual : bool
        Link two samples only if each is among the other's nearest, as the cascade paper prints
        it.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lsda"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k_within": 10,
        "k_between": 5,
        "alpha": 0.1,
        "mutual": False,
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k_within: int = 10,
        k_between: int = 5,
        alpha: float = 0.1,
        mutual: bool = False,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k_within = k_within
        self.k_between = k_between
        self.alpha = alpha
        self.mutual = mutual
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LMMDE(Stage):
    """Local maximal margin discriminant embedding (Huang et al., 2014).

    Each sample moves toward the mean of its same-class neighbours and away from that of the
    rest.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k : int
        Neighbours of each sample, of any class.
    mu : float
        Weight of compact neighbourhoods against the margin.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lmmde"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 5,
        "mu": 0.1,
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 5,
        mu: float = 0.1,
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.mu = mu
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LGEMMC(Stage):
    """Local graph embedding based on the maximum margin criterion (Wan, Gai and Shao).

    Near rivals move apart, while each sample stays where its kin would rebuild it.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    k_within : int
        Kin that rebuild each sample.
    k_between : int
        Rivals that each sample moves away from.
    mu : float
        Weight of the rebuilding error, or of the rivals in the printed form.
    form : Literal["margin", "printed"]
        margin is our reconstruction, which reaches the paper's figures; printed is its equation
        22.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lge_mmc"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k_within": 5,
        "k_between": 4,
        "mu": 6.0,
        "form": "margin",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k_within: int = 5,
        k_between: int = 4,
        mu: float = 6.0,
        form: Literal["margin", "printed"] = "margin",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k_within = k_within
        self.k_between = k_between
        self.mu = mu
        self.form = form
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LADP(Stage):
    """Local adaptive discriminant projection (Wang, Xu and Zhao).

    A sample's neighbours are those more similar to it than its own average, so it needs no k.
    The weights are our reconstruction from the paper's prose.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None takes the fewest, from one less than the classes up, with the
        best leave-one-out accuracy; 16 without labels.
    alpha : float
        Weight of the rivals against the kin.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled_weight : float
        If some rows have no label, the weight of keeping all neighbours together, against that
        of the stage's own scatter. 0 ignores those rows.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "ladp"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "alpha": 0.9,
        "shrinkage": "auto",
        "balance": True,
        "unlabelled_weight": 10.0,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        alpha: float = 0.9,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled_weight: float = 10.0,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled_weight = unlabelled_weight
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class RCA(Stage):
    """Relevant component analysis (Bar-Hillel et al., 2005): whitens the scatter within classes.

    It keeps every dimension. To use chunklets, label each one and leave other rows unlabelled.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None keeps all in which the data varies.
    shrinkage : float | Literal["auto"]
        How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        the best leave-one-out likelihood, at most 0.25.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "rca"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "shrinkage": "auto",
        "balance": True,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float | Literal["auto"] = "auto",
        balance: bool = True,
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.balance = balance
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class LMNN(Stage):
    """Large margin nearest neighbour (Weinberger and Saul, 2009): each sample's nearest kin are
    pulled in, and rivals are pushed a margin beyond them.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None keeps all in which the data varies, up to 200 principal axes.
    k : int
        Kin that each sample pulls in.
    push : float
        Weight of pushing rivals against pulling kin.
    regularization : float | Literal["auto"]
        Weight of the penalty on the metric's distance from a sphere. auto picks among a few on
        held-out training rows.
    max_iter : int | None
        The most steps that the optimiser takes. None is 100, but nca stops after 6 unless
        regularization=0, since it overfits from there.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "lmnn"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "k": 3,
        "push": 0.5,
        "regularization": "auto",
        "max_iter": None,
        "balance": True,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: int = 3,
        push: float = 0.5,
        regularization: float | Literal["auto"] = "auto",
        max_iter: int | None = None,
        balance: bool = True,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.push = push
        self.regularization = regularization
        self.max_iter = max_iter
        self.balance = balance
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class NCA(Stage):
    """Neighbourhood components analysis (Goldberger et al., 2004): the best expected leave-one-out
    accuracy of a neighbour drawn at random, nearer ones more often.

    Beyond 400 samples, each draws among its nearest 64.

    Parameters
    ----------
    n_components : int | None
        Dimensions to keep. None keeps all in which the data varies, up to 200 principal axes.
    regularization : float | Literal["auto"]
        Weight of the penalty on the metric's distance from a sphere. auto picks among a few on
        held-out training rows.
    max_iter : int | None
        The most steps that the optimiser takes. None is 100, but nca stops after 6 unless
        regularization=0, since it overfits from there.
    balance : bool
        When the stage comes first, scale down any column whose spread is over three times the
        median column's.
    exact : bool | Literal["auto"]
        true never approximates, and false does wherever that is quicker. auto approximates
        graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
    unlabelled : Hashable
        The label, such as -1, that marks a row as having none.
    random_state : RandomState
        The seed of every random choice. None is 0.
    n_jobs : int | None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    _stage = "nca"
    _supervised = True
    _defaults: ClassVar[dict[str, Any]] = {
        "n_components": None,
        "regularization": "auto",
        "max_iter": None,
        "balance": True,
        "exact": "auto",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        regularization: float | Literal["auto"] = "auto",
        max_iter: int | None = None,
        balance: bool = True,
        exact: bool | Literal["auto"] = "auto",
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.regularization = regularization
        self.max_iter = max_iter
        self.balance = balance
        self.exact = exact
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

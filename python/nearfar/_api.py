"""Everything that `import nearfar` offers."""

from nearfar import _stages
from nearfar._evaluation import Evaluation, evaluate
from nearfar._files import load, read
from nearfar._neighbors import NeighborIndex, neighbors
from nearfar._recognizer import Recognizer
from nearfar._stages import *  # noqa: F403
from nearfar._transformers import Recipe

__all__ = [
    "Evaluation",
    "NeighborIndex",
    "Recipe",
    "Recognizer",
    "evaluate",
    "load",
    "neighbors",
    "read",
]
__all__ += _stages.__all__

"""Learns a small space in which the same class lies near and other classes far."""

import importlib
from typing import TYPE_CHECKING, Any

from nearfar._core import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from nearfar._api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, and the command does not need it.
    if name == "dask":
        return importlib.import_module("nearfar.dask")
    if name == "__all__" or not name.startswith("_"):
        from nearfar import _api

        globals().update({key: getattr(_api, key) for key in ["__all__", *_api.__all__]})
        if name in globals():
            return globals()[name]
    raise AttributeError(f"module 'nearfar' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__getattr__("__all__"), "__version__"])

"""Where the RTL, the C driver and the per-user cache are."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def checkout() -> Path | None:
    """The root of the repository that this package runs from, or None for an installed wheel."""
    root = _PACKAGE.parent.parent
    return root if _PACKAGE.parent.name == "src" and (root / "pyproject.toml").is_file() else None


def _data(name: str) -> Path:
    return (checkout() or _PACKAGE / "data") / name


def rtl_dir() -> Path:
    return _data("rtl")


def driver_dir() -> Path:
    return _data("driver")


def licence() -> Path:
    return _data("LICENSE")


def cache_dir() -> Path:
    """The per-user cache, which is safe to delete. KUMIKO_CACHE moves it. It may not exist yet."""
    if chosen := os.environ.get("KUMIKO_CACHE"):
        return Path(chosen).expanduser().resolve()
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not base.is_absolute():
        base = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return base / "kumiko"

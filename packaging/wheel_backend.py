"""The build backend for pip: `make` builds the library, Hatchling packs it, and auditwheel adds its libraries."""
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

import hatchling.build
from hatchling.build import build_sdist, get_requires_for_build_editable

__all__ = ["build_editable", "build_sdist", "build_wheel", "get_requires_for_build_editable"]


def _make() -> None:
    if subprocess.run(["make", "all"], check=False).returncode != 0:
        packages = subprocess.check_output(["make", "--silent", "list-packages"], text=True)
        sys.exit(f"gridloom could not be built. On Debian or Ubuntu it needs these packages: {packages}")


def build_wheel(wheel_directory: str, config_settings: dict[str, Any] | None = None,
                metadata_directory: str | None = None) -> str:
    _make()
    with tempfile.TemporaryDirectory() as folder:
        bare = pathlib.Path(folder, hatchling.build.build_wheel(folder, config_settings, metadata_directory))
        repaired = pathlib.Path(folder, "repaired")
        subprocess.run([sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", repaired, bare], check=True)
        wheel = next(repaired.glob("*.whl"))
        pathlib.Path(wheel_directory, wheel.name).write_bytes(wheel.read_bytes())
        return wheel.name


def build_editable(wheel_directory: str, config_settings: dict[str, Any] | None = None,
                   metadata_directory: str | None = None) -> str:
    _make()
    return hatchling.build.build_editable(wheel_directory, config_settings, metadata_directory)

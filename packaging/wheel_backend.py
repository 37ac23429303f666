"""The build backend for pip: `make` builds the library, Hatchling packs it, and auditwheel adds its libraries."""
import os
import pathlib
import re
import shutil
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


def _rename_glib(folder: str) -> None:
    """Fills `folder` with a GLib of another name, and a HarfBuzz that asks for that name.

    auditwheel leaves GLib out under its usual name, taking it for part of every Linux, but servers often lack it.
    """
    glib, renamed, harfbuzz = "libglib-2.0.so.0", "libglib-carried.so.0", "libharfbuzz.so.0"
    listing = subprocess.check_output(["ldd", "python/gridloom/libgridloom.so.1"], text=True)
    paths = dict(re.findall(r"(\S+) => (.+) \(0x", listing))
    if glib in paths:
        glib_copy = shutil.copy(paths[glib], os.path.join(folder, renamed))
        subprocess.run(["patchelf", "--set-soname", renamed, glib_copy], check=True)
        harfbuzz_copy = shutil.copy(paths[harfbuzz], folder)
        subprocess.run(["patchelf", "--replace-needed", glib, renamed, harfbuzz_copy], check=True)


def build_wheel(wheel_directory: str, config_settings: dict[str, Any] | None = None,
                metadata_directory: str | None = None) -> str:
    _make()
    with tempfile.TemporaryDirectory() as folder:
        bare = pathlib.Path(folder, hatchling.build.build_wheel(folder, config_settings, metadata_directory))
        repaired = pathlib.Path(folder, "repaired")
        _rename_glib(folder)
        search_path = os.pathsep.join(filter(None, [folder, os.environ.get("LD_LIBRARY_PATH")]))
        subprocess.run([sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", repaired, bare], check=True,
                       env={**os.environ, "LD_LIBRARY_PATH": search_path})
        wheel = next(repaired.glob("*.whl"))
        pathlib.Path(wheel_directory, wheel.name).write_bytes(wheel.read_bytes())
        return wheel.name


def build_editable(wheel_directory: str, config_settings: dict[str, Any] | None = None,
                   metadata_directory: str | None = None) -> str:
    _make()
    return hatchling.build.build_editable(wheel_directory, config_settings, metadata_directory)

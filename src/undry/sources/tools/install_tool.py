"""Installs one program from conda-forge: `install_tool.py PACKAGE VERSION PREFIX DOWNLOADS`.

It runs as a process of its own, so that the solver's memory is given back and Ctrl-C can end it.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve
from rattler.exceptions import SolverError


async def install_nearest(package: str, version: str, prefix: Path, downloads: Path) -> None:
    major, minor = version.split(".")[:2]
    gateway = Gateway(cache_dir=downloads / "index")
    # Never another major version: Helm 4 renders differently from Helm 3.
    choices = (f"=={version}", f"{major}.{minor}.*", f">={major},<{version}", f"{major}.*")
    for choice in choices[version.count(".") < 2 :]:
        try:
            records = await solve(
                ["conda-forge"], [f"{package} {choice}"], gateway=gateway, virtual_packages=VirtualPackage.detect()
            )
        except SolverError:
            continue
        await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
        return
    raise LookupError(f"conda-forge has no {package} {major}.x for this platform")


if __name__ == "__main__":
    try:
        asyncio.run(install_nearest(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4])))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # Rattler's threads can crash a normal shutdown of the interpreter.
    os._exit(0)

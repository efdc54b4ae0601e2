"""Unpacks packages of conda-forge.txt, each in a folder of its name: download.py FOLDER NAME...

It needs no conda. pip puts py-rattler, a conda client, in FOLDER, and no environment is changed.
"""

from __future__ import annotations

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

CLIENT = ["py-rattler==0.25.0", "PyYAML>=6,<7"]


def read_pins() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("conda-forge.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if line and not line.startswith("#"))
    return {name: rest for name, *rest in rows}


def install_client(folder: Path) -> None:
    client = folder / f"client-{sys.platform}-{sys.implementation.cache_tag}"
    if not (client / "rattler").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--target", str(client), *CLIENT], check=True)
    sys.path.insert(0, str(client))


def channel_url() -> str:
    """conda-forge's address, or that of the mirror which the user has set for conda."""
    import rattler
    import yaml

    settings: dict[str, Any] = {}
    for name in ("/etc/conda/.condarc", "~/.condarc", "~/.mambarc", os.getenv("CONDARC", "")):
        path = Path(name).expanduser()
        if path.is_file():
            settings.update(yaml.safe_load(path.read_bytes()) or {})
    mirror = (
        os.getenv("CONDA_CHANNEL_ALIAS")
        or (settings.get("custom_channels") or {}).get("conda-forge")
        or settings.get("channel_alias")
    )
    channel = f"{mirror.rstrip('/')}/conda-forge" if mirror else "conda-forge"
    return str(rattler.Channel(channel).base_url).rstrip("/")


def download(file: str, sha256: str, folder: Path) -> None:
    import rattler
    from rattler import package_streaming

    client = rattler.Client.default_client()
    data = asyncio.run(package_streaming.download_bytes(client, f"{channel_url()}/{file}"))
    if hashlib.sha256(data).hexdigest() != sha256:
        raise ValueError(f"{file} does not have the SHA-256 that cmake/conda-forge.txt pins.")

    # The folder gets its name last, so that a download that was cut short is never taken for whole.
    archive = folder.with_name(Path(file).name)
    draft = folder.with_name(f"{folder.name}.draft")
    archive.write_bytes(data)
    for old in (draft, folder):
        shutil.rmtree(old, ignore_errors=True)
    package_streaming.extract(archive, draft)
    archive.unlink()
    (draft / sha256).touch()
    draft.rename(folder)


def main() -> None:
    downloads = Path(sys.argv[1])
    pins = read_pins()
    for name in sys.argv[2:]:
        if name not in pins:
            raise ValueError(f"No download is pinned for {name}.")
        file, sha256 = pins[name]
        if not (downloads / name / sha256).exists():
            print(f"-- Downloading {file} from conda-forge", flush=True)
            install_client(downloads)
            download(file, sha256, downloads / name)


if __name__ == "__main__":
    status = 0
    try:
        main()
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        status = 1
    # A thread of the client's may still want the interpreter, and would crash its shutdown.
    os._exit(status)

"""Makes a release of the Android library loadable on x86-64 Linux, without changing a byte."""

from __future__ import annotations

import os
import re
import subprocess
import zipfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
JARS = ("com.facebook.fbjni:fbjni-java-only:0.2.2", "com.facebook.soloader:nativeloader:0.10.1")
# One shim answers to all of these names.
SYSTEM_LIBRARIES = ("libm.so", "libdl.so", "liblog.so", "libandroid.so")


class Runtime(NamedTuple):
    folder: Path

    @property
    def is_lite(self) -> bool:
        return (self.folder / "libpytorch_jni_lite.so").exists()

    @property
    def class_path(self) -> str:
        return os.pathsep.join(map(str, sorted(self.folder.glob("*.jar"))))

    @property
    def environment(self) -> dict[str, str]:
        # The JVM's own C++ library must not catch the binding's exceptions.
        first = self.folder / "libc++_shared.so"
        return {**os.environ, "LD_LIBRARY_PATH": str(self.folder), "LD_PRELOAD": str(first)}


def download(artifact: str, folder: Path) -> None:
    command = ["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={artifact}"]
    subprocess.run([*command, f"-DoutputDirectory={folder}"], cwd=folder, check=True)


def build_shim(folder: Path) -> None:
    """Android's libraries ask for each symbol of the C library under the version LIBC."""
    wanted = subprocess.check_output(["nm", "-D", "-u", *folder.glob("*.so")], text=True)
    source = (HERE / "bionic.c").read_text()
    own = set(re.findall(r"\bbionic_(\w+)", source))
    for name in sorted(own | set(re.findall(r"(\w+)@LIBC\b", wanted))):
        if name not in own:
            source += f'asm(".text; .globl bionic_{name}; bionic_{name}: jmp {name}@PLT");\n'
        source += f'asm(".symver bionic_{name}, {name}@LIBC");\n'
    (folder / "shim.c").write_text(source)
    (folder / "shim.map").write_text("LIBC {};\n")
    command = "cc -shared -fPIC -Wl,--version-script=shim.map shim.c -lm -o shim"
    subprocess.run(command.split(), cwd=folder, check=True)
    for name in (*SYSTEM_LIBRARIES, "libc.so"):
        (folder / name).symlink_to("shim")


def install(artifact: str, cache: Path) -> Runtime:
    """`artifact` is such as "pytorch_android_lite:1.12.2"."""
    folder = cache.resolve() / artifact.replace(":", "-")
    if not (folder / "libc.so").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for each in (f"org.pytorch:{artifact}:aar", *JARS):
            download(each, folder)
        (archive,) = folder.glob("*.aar")
        with zipfile.ZipFile(archive) as library:
            for name in library.namelist():
                if re.fullmatch(r"classes\.jar|jni/x86_64/[^/]+\.so", name):
                    (folder / Path(name).name).write_bytes(library.read(name))
        archive.unlink()
        build_shim(folder)
    return Runtime(folder)

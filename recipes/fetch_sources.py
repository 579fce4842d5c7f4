"""Download and unpack the packages of sources.txt into FOLDER/<part>/<name>. Nothing in them is run.

Needs Debian 12 with `deb-src` lines for apt, and npm. Packages that are already there are kept.
A second argument names another list.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DOWNLOAD = {
    "pypi": f"{sys.executable} -m pip download -q --no-deps --only-binary=:all: {{name}}=={{version}}",
    "npm": "npm pack --silent {name}@{version}",
    "deb": "apt-get download -qq {name}={version}",
    "dsc": "apt-get source -qq --download-only {name}={version}",
}


def unpack(archive: Path, target: Path) -> None:
    if archive.suffix == ".deb":
        subprocess.run(["dpkg-deb", "-x", archive, target], check=True)
        for sources in target.rglob("src.zip"):  # the JDK ships its sources zipped
            if not sources.is_symlink():
                shutil.unpack_archive(sources, sources.with_suffix(""))
    elif archive.suffix == ".whl":
        shutil.unpack_archive(archive, target, "zip")
    elif archive.suffix == ".tgz" or (".orig.tar." in archive.name and archive.suffix != ".asc"):
        subprocess.run(["tar", "-xf", archive, "-C", target], check=True)


def fetch(registry: str, name: str, version: str, target: Path) -> None:
    with tempfile.TemporaryDirectory() as downloads:
        command = [word.format(name=name, version=version) for word in DOWNLOAD[registry].split()]
        subprocess.run(command, cwd=downloads, check=True)
        unpacked = Path(downloads, "unpacked")
        unpacked.mkdir()
        for archive in Path(downloads).iterdir():
            unpack(archive, unpacked)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(unpacked, target)


if __name__ == "__main__":
    listed = Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).with_name("sources.txt")
    for line in listed.read_text().splitlines():
        if line and not line.startswith("#"):
            part, registry, name, version = line.split()
            target = Path(sys.argv[1], part, name.lstrip("@").replace("/", "-"))
            if not target.exists():
                print(name, flush=True)
                fetch(registry, name, version, target)

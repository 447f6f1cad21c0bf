"""Fetch a Neo4j release's jars, which are GPL and so are not shipped, and check each against its pin."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

import platformdirs
from filelock import FileLock

from emg_neo4j.errors import StoreError
from emg_neo4j.text import digest, excerpt

if TYPE_CHECKING:
    import httpx

_RELEASES = Path(__file__).parent / "releases"
_ADVICE = "check the network, or set EMG_MAVEN_MIRROR to a Maven repository that has it"


class Pin(NamedTuple):
    sha256: str
    path: str  # within a Maven repository

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def place_in(self, folder: Path) -> Path:
        return folder / f"{self.sha256[:6]}-{self.name}"  # two groups can use one name

    def is_in(self, folder: Path) -> bool:
        jar = self.place_in(folder)
        return jar.exists() and hashlib.sha256(jar.read_bytes()).hexdigest() == self.sha256


def releases() -> list[str]:
    """The Neo4j releases that have a list of pins."""
    return sorted(path.stem for path in _RELEASES.glob("*.sha256"))


def jar_folder(release: str) -> Path:
    """A folder in the user's cache that holds the release's jars and no others."""
    lines = (_RELEASES / f"{release}.sha256").read_text(encoding="utf-8").splitlines()
    pins = [Pin(*line.split()) for line in lines]
    folder = platformdirs.user_cache_path("emg-neo4j", appauthor=False) / f"neo4j-{release}-{digest(pins)[:8]}"
    fetch(pins, folder)
    return folder


def fetch(pins: list[Pin], folder: Path) -> None:
    """Download each jar that the folder lacks or holds damaged."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if missing := [pin for pin in pins if not pin.is_in(folder)]:
            _download_all(missing, folder)


def _download_all(pins: list[Pin], folder: Path) -> None:
    import httpx
    from jgo.constants import MAVEN_CENTRAL_URL
    from rich.console import Console
    from rich.progress import track

    repository = os.environ.get("EMG_MAVEN_MIRROR") or MAVEN_CENTRAL_URL
    with httpx.Client(follow_redirects=True, timeout=30) as client:
        pool = ThreadPoolExecutor(8)
        try:
            downloads = pool.map(lambda pin: _download(client, repository, pin, folder), pins)
            for _ in track(downloads, "Fetching Neo4j", total=len(pins), console=Console(stderr=True)):
                pass
        finally:
            pool.shutdown(cancel_futures=True)


def _download(client: "httpx.Client", repository: str, pin: Pin, folder: Path) -> None:
    import httpx

    try:
        response = client.get(f"{repository.rstrip('/')}/{pin.path}")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = excerpt(str(error) or type(error).__name__, 120).rstrip(".")
        raise StoreError(f"Could not download Neo4j's {pin.name} ({cause}): {_ADVICE}.") from error
    # Not `raise_for_status`, whose message holds the address, and with it any login for the mirror.
    if not response.is_success:
        raise StoreError(f"Could not download Neo4j's {pin.name} (HTTP {response.status_code}): {_ADVICE}.")
    if hashlib.sha256(response.content).hexdigest() != pin.sha256:
        raise StoreError(f"Neo4j's {pin.name} arrived with the wrong checksum and was discarded: {_ADVICE}.")
    # A file cut short here fails its checksum at the next start, and is fetched again.
    pin.place_in(folder).write_bytes(response.content)

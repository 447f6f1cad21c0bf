"""Write the list of jars, with their SHA-256 sums, that the local server fetches for a Neo4j release.

    python scripts/pin_jars.py 5.26.30

Resolving Maven's dependency graph takes about a minute, so it is done here once, not on users' machines.
"""

import argparse
import hashlib
from pathlib import Path

import jgo

RELEASES = Path(__file__).parents[1] / "emg_neo4j" / "server" / "releases"
BROWSER = "org.neo4j.client:neo4j-browser:5.24.0"


def pins(version: str) -> list[str]:
    """Lines as `sha256sum` writes them, in class path order, each path relative to a Maven repository."""
    lines = []
    for artifact in jgo.resolve(f"org.neo4j:neo4j:{version}+{BROWSER}"):
        if artifact.packaging == "jar":
            checksum = hashlib.sha256(artifact.resolve().read_bytes()).hexdigest()
            lines.append(f"{checksum}  {artifact.component.path_prefix.as_posix()}/{artifact.filename}\n")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("version", help="the Neo4j release")
    version = parser.parse_args().version
    lines = pins(version)
    target = RELEASES / f"{version}.sha256"
    target.write_text("".join(lines), encoding="utf-8", newline="\n")
    print(f"{len(lines)} jars in {target}")


if __name__ == "__main__":
    main()

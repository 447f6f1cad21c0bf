import json

import pytest

from emg_neo4j.errors import InputError
from emg_neo4j.readers import read_trajectories


@pytest.fixture
def save(tmp_path):
    """Write bytes, text or a JSON value to a file."""

    def save(content, name="log.json"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()
        path.write_bytes(content)
        return path

    return save


@pytest.fixture
def read(save):
    """The runs in a content, which needs no outcomes."""
    return lambda content, name="log.json", **options: list(
        read_trajectories(save(content, name), **{"pending": True, **options})
    )


@pytest.fixture
def refused():
    """The good runs and the problems of a reading that must fail."""

    def refused(source, **options):
        reading, runs = read_trajectories(source, **options), []
        with pytest.raises(InputError):
            runs.extend(reading)
        return runs, reading.problems

    return refused

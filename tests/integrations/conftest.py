import os
import secrets

import pytest

from emg_neo4j import Memory
from tests import shop

# The frameworks read these when they are imported. No test may send a trace anywhere.
os.environ |= {
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture(scope="module")
def taught(neo4j):
    """A memory that has learned not to cancel a shipped order. Tests may add pending runs to it, and nothing else."""
    with Memory(f"test-{secrets.token_hex(6)}", uri=neo4j.uri, auth=(neo4j.username, neo4j.password)) as memory:
        memory.ingest(shop.history())
        memory.learn()
        yield memory

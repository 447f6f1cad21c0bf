import secrets

import pytest
from neo4j import READ_ACCESS

from emg_neo4j import Memory
from emg_neo4j.store.queries import query
from tests import shop

REFUSED = "Error: no such coupon"


def coupon_run(success):
    """A task that tries a coupon twice in vain."""
    steps = [shop.call("use_coupon", REFUSED, code="FREE")] * 2 + [shop.call("pay", "Paid.", amount=5)]
    return {"task": "Pay for my basket with a coupon.", "run_id": "coupon", "steps": steps, "success": success}


@pytest.fixture(scope="session")
def learned(neo4j):
    """The shop's twelve tasks, a thirteenth that only ever failed, and one with refusals."""
    with Memory(f"test-{secrets.token_hex(6)}", uri=neo4j.uri, auth=(neo4j.username, neo4j.password)) as memory:
        unsolved = [shop.run(13, "cancel_order", False, run_id=f"unsolved-{number}") for number in (1, 2)]
        memory.ingest([*shop.history(), *unsolved, coupon_run(True)])
        memory.learn()
        yield memory


@pytest.fixture
def ask(driver, learned):
    """Runs a query in a session that cannot write. `wanted` is typed into its first line, as a person would."""

    def ask(name, wanted="", **parameters):
        text = query(name).replace("WITH '' AS wanted", f"WITH '{wanted}' AS wanted")
        with driver.session(default_access_mode=READ_ACCESS) as session:
            return session.run(text, {"namespace": learned.namespace} | parameters).to_eager_result().records

    return ask

"""A namespace's whole graph, read with plain Cypher, in a form that does not depend on how it came about."""

from collections import Counter

# When and in which order things were written.
BOOKKEEPING = {"key", "namespace", "scope", "alias", "feed", "revision", "stored", "queued"}


def snapshot(driver, namespace):
    """Counts of the nodes and of the relationships. A node with no id is told apart by the one that owns it."""
    rows = driver.execute_query(
        """
        MATCH (n:Emg {namespace: $namespace}) WHERE NOT n:Namespace
        OPTIONAL MATCH (owner)-[:HAS_ACTION|HAS_EDIT|KEEPS]->(n)
        RETURN elementId(n), labels(n), properties(n), owner.id,
               [(n)-[r]->(m) | [type(r), properties(r), elementId(m)]]
        """,
        namespace=namespace,
    ).records
    names = {node: (tuple(sorted(labels)), _frozen(properties), owner) for node, labels, properties, owner, _ in rows}
    links = [(names[row[0]], kind, _frozen(held), names[end]) for row in rows for kind, held, end in row[4]]
    return Counter(names.values()) + Counter(links)


def differences(one, other):
    """A few of the things that only one of two snapshots has: shorter to read than two whole graphs."""
    return [list(one - other)[:2], list(other - one)[:2]] if one != other else []


def _frozen(properties):
    return repr(sorted((name, value) for name, value in properties.items() if name not in BOOKKEEPING))

"""A client in a process of its own, for the tests that kill it, or run many at once.

python -m tests.store.client NAMESPACE JOB NUMBER
"""

import os
import signal
import sys
import zlib

import numpy as np

from emg_neo4j import Memory
from emg_neo4j.store.namespace import Transaction
from tests import shop


def bag_of_words(texts):
    """An embedder that loads at once."""
    return [np.bincount([zlib.crc32(word.encode()) % 64 for word in text.split()], minlength=64) for text in texts]


def die_after(queries):
    """Be killed inside a transaction, once this many of its queries have run."""
    run = Transaction.run

    def counted(self, name, **parameters):
        nonlocal queries
        rows = run(self, name, **parameters)
        if (queries := queries - 1) == 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return rows

    Transaction.run = counted


if __name__ == "__main__":
    namespace, job, number, *rest = sys.argv[1:]
    with Memory(namespace, embedder=bag_of_words) as memory:
        if job == "share":
            # Each client's runs overlap with the next one's.
            for start in (2 * int(number), 2 * int(number) + 2):
                memory.ingest(shop.history(2, start=start))
                memory.learn()
                assert memory.recall(shop.task_text(start)).similar
        else:
            die_after(int(number))
            if job == "ingest":
                for count, run in enumerate(shop.history(6), 1):
                    memory.ingest([run])
                    print(count, flush=True)
            elif job == "learn":
                memory.learn()
            else:
                memory.feedback(rest[0], reward=1, baseline=0)

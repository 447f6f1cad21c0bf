"""Where work on many tasks runs when the user supplies no executor."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

# Below this many tasks, starting processes costs more than they save.
_LARGE_JOB = 1000
# Longer than the pauses between stages: loky warns of a crash if an idle worker leaves just as work arrives.
_IDLE_SECONDS = 120


@contextmanager
def executor_for(tasks: int) -> Iterator[Executor]:
    """Every core for a large job, and one thread for a small one."""
    if tasks >= _LARGE_JOB and (os.cpu_count() or 1) > 1:
        # Unlike the standard pool, loky's neither forks the driver's threads nor runs the user's script again.
        from loky import get_reusable_executor

        yield get_reusable_executor(timeout=_IDLE_SECONDS, env={"OMP_NUM_THREADS": "1"})
    else:
        with ThreadPoolExecutor(1) as thread:
            yield thread

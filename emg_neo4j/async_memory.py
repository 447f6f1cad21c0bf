"""`Memory` for asyncio. Each method is Memory's own, with its signature, run in a thread so that the loop never waits.

Cancelling a call stops the waiting, not the work: a write that has begun still ends, whole.
"""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from functools import partial, wraps
from itertools import islice
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from emg_neo4j.guidance.episode import Episode
from emg_neo4j.guidance.review import Review
from emg_neo4j.memory import Memory
from emg_neo4j.trajectory import Trajectory

P = ParamSpec("P")
T = TypeVar("T")
Sync = TypeVar("Sync")

_RUNS_AT_ONCE = 100


class _Wrapper(Generic[Sync]):
    sync: Sync

    def _run(self, work: Callable[[], T], quick: bool) -> Awaitable[T]:
        return asyncio.to_thread(work)


def _awaitable(
    method: Callable[Concatenate[Sync, P], T], quick: bool = False
) -> Callable[Concatenate[_Wrapper[Sync], P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: _Wrapper[Sync], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(partial(method, self.sync, *args, **kwargs), quick)

    return call


class AsyncEpisode(_Wrapper[Episode]):
    """One live run. Calls take turns, and those that work in memory are made on the loop itself."""

    def __init__(self, episode: Episode) -> None:
        self.sync = episode
        self._turn = asyncio.Lock()

    @property
    def run_id(self) -> str:
        return self.sync.run_id

    check = _awaitable(Episode.check, quick=True)
    record = _awaitable(Episode.record, quick=True)
    reply = _awaitable(Episode.reply, quick=True)
    observe = _awaitable(Episode.observe, quick=True)
    suggest = _awaitable(Episode.suggest)
    guidance = _awaitable(Episode.guidance)
    dumps = _awaitable(Episode.dumps)
    finish = _awaitable(Episode.finish)

    async def _run(self, work: Callable[[], T], quick: bool) -> T:
        await self._turn.acquire()
        if quick:
            try:
                return work()
            finally:
                self._turn.release()
        # A thread outlives a cancelled caller, so the turn ends with the thread.
        running = asyncio.ensure_future(asyncio.to_thread(work))
        running.add_done_callback(lambda _: self._turn.release())
        return await asyncio.shield(running)


class AsyncReview(_Wrapper[Review]):
    """`memory.review`."""

    def __init__(self, review: Review) -> None:
        self.sync = review

    entries = _awaitable(Review.entries)
    approve = _awaitable(Review.approve)
    disable = _awaitable(Review.disable)
    pin = _awaitable(Review.pin)
    reword = _awaitable(Review.reword)
    add = _awaitable(Review.add)
    reset = _awaitable(Review.reset)


def _opening(
    method: Callable[Concatenate[Memory, P], Episode],
) -> Callable[Concatenate[_Wrapper[Memory], P], Coroutine[Any, Any, AsyncEpisode]]:
    @wraps(method)
    async def call(self: _Wrapper[Memory], /, *args: P.args, **kwargs: P.kwargs) -> AsyncEpisode:
        return AsyncEpisode(await asyncio.to_thread(method, self.sync, *args, **kwargs))

    return call


def _playing(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate[_Wrapper[Memory], P], Coroutine[Any, Any, T]]:
    """For a method that calls the user's `agent`, which may be async. Once cancelled, it calls the agent no more."""

    @wraps(method)
    async def call(self: _Wrapper[Memory], /, *args: P.args, **kwargs: P.kwargs) -> T:
        given = inspect.signature(method).bind(self.sync, *args, **kwargs)
        agent, loop, is_over = given.arguments["agent"], asyncio.get_running_loop(), False

        def play(*arguments: object) -> object:
            if is_over:
                raise asyncio.CancelledError
            result = agent(*arguments)
            return asyncio.run_coroutine_threadsafe(result, loop).result() if inspect.iscoroutine(result) else result

        given.arguments["agent"] = play
        try:
            return await asyncio.to_thread(partial(method, *given.args, **given.kwargs))
        finally:
            is_over = True

    return call


def _taking_arguments_of(
    _: Callable[P, Memory],
) -> Callable[[Callable[..., None]], Callable[Concatenate["AsyncMemory", P], None]]:
    return wraps(Memory.__init__)


class AsyncMemory(_Wrapper[Memory]):
    """It takes Memory's arguments, and connects on first use. `sync` is the Memory underneath."""

    @_taking_arguments_of(Memory)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.sync = Memory(*args, **kwargs)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def namespace(self) -> str:
        return self.sync.namespace

    @property
    def review(self) -> AsyncReview:
        return AsyncReview(self.sync.review)

    close = _awaitable(Memory.close)
    ingest = _awaitable(Memory.ingest)
    learn = _awaitable(Memory.learn)
    recall = _awaitable(Memory.recall)
    episode = _opening(Memory.episode)
    resume = _opening(Memory.resume)
    check = _awaitable(Memory.check)
    feedback = _awaitable(Memory.feedback)
    train = _playing(Memory.train)
    roll_out = _playing(Memory.roll_out)
    set_outcome = _awaitable(Memory.set_outcome)
    lessons = _awaitable(Memory.lessons)
    retire = _awaitable(Memory.retire)
    forget = _awaitable(Memory.forget)
    drop = _awaitable(Memory.drop)
    rebuild = _awaitable(Memory.rebuild)
    export = _awaitable(Memory.export)
    export_archive = _awaitable(Memory.export_archive)
    import_archive = _awaitable(Memory.import_archive)
    stats = _awaitable(Memory.stats)
    show = _awaitable(Memory.show)
    comparisons = _awaitable(Memory.comparisons)

    async def iter_runs(self) -> AsyncIterator[Trajectory]:
        runs = await asyncio.to_thread(self.sync.iter_runs)
        while some := await asyncio.to_thread(lambda: list(islice(runs, _RUNS_AT_ONCE))):
            for run in some:
                yield run

import asyncio
import inspect
import threading

import pytest

from emg_neo4j import AsyncMemory, EmgError, Episode, Memory
from emg_neo4j.async_memory import AsyncEpisode, AsyncReview
from emg_neo4j.guidance.review import Review
from tests import shop


@pytest.fixture
def server(neo4j):
    return {"uri": neo4j.uri, "auth": (neo4j.username, neo4j.password)}


@pytest.mark.parametrize(("plain", "twin"), [(Memory, AsyncMemory), (Episode, AsyncEpisode), (Review, AsyncReview)])
def test_every_public_method_has_an_async_twin_with_its_parameters(plain, twin):
    for name, method in inspect.getmembers(plain, inspect.isfunction):
        if not name.startswith("_"):
            other = getattr(twin, name)
            assert inspect.iscoroutinefunction(other) or inspect.isasyncgenfunction(other), name
            assert inspect.signature(other).parameters == inspect.signature(method).parameters, name


def test_it_is_opened_like_a_memory():
    assert inspect.signature(AsyncMemory) == inspect.signature(Memory)


def test_an_episode_is_checked_saved_resumed_and_stored(taught, server):
    cancel = {"name": "cancel_order", "arguments": {"order_id": shop.order_id(100)}}

    async def play():
        async with AsyncMemory(taught.namespace, **server) as memory:
            episode = await memory.episode(shop.task_text(100))
            before = await episode.check(cancel)
            for step in shop.lookups(100, "shipped"):
                await episode.record(**step)
            resumed = await memory.resume(await episode.dumps())
            after = await resumed.check(cancel)
            await resumed.finish()
            return before, after, [run async for run in memory.iter_runs() if run.run_id == episode.run_id]

    before, after, (run,) = asyncio.run(play())
    assert (before, after.kind) == (None, "risk")
    assert [step.action.name for step in run.steps] == ["get_user", "get_order"]


def test_reviews_and_errors_are_those_of_a_memory(memory, server):
    async def play():
        async with AsyncMemory(memory.namespace, **server) as twin:
            await twin.review.add("Be brief.")
            assert "Be brief." in (await twin.recall("Water the plants")).text
            await twin.show("nothing")

    with pytest.raises(EmgError, match="nothing"):
        asyncio.run(play())


def test_the_loop_runs_while_the_memory_works(memory, server):
    working, loop_ran = threading.Event(), threading.Event()

    def runs():
        working.set()
        assert loop_ran.wait(20)
        yield shop.run(1, "return_order", True)

    async def play():
        async with AsyncMemory(memory.namespace, **server) as twin:
            ingesting = asyncio.create_task(twin.ingest(runs()))
            while not (working.is_set() or ingesting.done()):
                await asyncio.sleep(0.01)
            loop_ran.set()
            return await ingesting

    assert asyncio.run(play()).stored == 1


def test_checking_and_recording_never_leave_the_loop(taught):
    episode = AsyncEpisode(taught.episode(shop.task_text(100)))
    for call in (episode.record("look", "A shop."), episode.check("look")):
        # Driven by hand, with no loop: a call that waited for a thread could not end.
        with pytest.raises(StopIteration):
            call.send(None)


def test_an_async_agent_plays_on_the_callers_loop_until_it_is_cancelled(memory, server):
    async def play():
        loops = []

        async def agent(task, guidance):
            loops.append(asyncio.get_running_loop())
            if len(loops) == 2:
                rolling.cancel()
                await asyncio.wait([rolling])
            return shop.run(1, "return_order", True)

        rolling = asyncio.create_task(twin.roll_out([shop.task_text(1)], agent, count=5))
        await asyncio.wait([rolling])
        await asyncio.get_running_loop().shutdown_default_executor()  # waits for the thread
        return loops == [asyncio.get_running_loop()] * 2

    twin = AsyncMemory(memory.namespace, **server)
    with twin.sync:
        assert asyncio.run(play())
    assert len(memory.export()) == 2

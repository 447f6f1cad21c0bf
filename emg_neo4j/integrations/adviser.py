"""What every framework's adapter does: recall guidance, check tool calls, and record the run."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

from emg_neo4j.async_memory import AsyncMemory
from emg_neo4j.errors import EmgError, InputError
from emg_neo4j.guidance.values import Guidance
from emg_neo4j.integrations import holding
from emg_neo4j.integrations.background import BackgroundLearning
from emg_neo4j.integrations.breaker import Breaker
from emg_neo4j.integrations.checking import check_after
from emg_neo4j.memory import Memory
from emg_neo4j.text import plural
from emg_neo4j.trajectory import Trajectory, validated

# Whether a run succeeded, its reward, or None if that is not known yet.
Outcome = bool | float | None

log = logging.getLogger(__name__)

_UNSTORED = 1000  # runs kept through an outage


class Adviser:
    """One memory, for any number of runs at once. It works from their messages, and never raises into them.

    `outcome` judges each finished run; without it runs are stored as pending. A run with an outcome gives
    feedback on its guidance and, unless `learn` is false, is learned from in the background.
    An agent waits `timeout` seconds for an answer, or `first_timeout` for the first. While the memory is
    down it is tried every `retry_after` seconds, and finished runs are kept until it is back.
    """

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        *,
        outcome: Callable[[Trajectory], Outcome] | None = None,
        max_tokens: int = 600,
        learn: bool = True,
        timeout: float = 5.0,
        first_timeout: float = 30.0,
        retry_after: float = 10.0,
    ) -> None:
        self.memory: Memory = memory if isinstance(memory, Memory) else memory.sync
        self._outcome = outcome
        self._max_tokens = max_tokens
        self._learning = BackgroundLearning(self.memory) if learn else None
        self._breaker = Breaker(self._recover, timeout, first_timeout, retry_after)
        self._unstored: deque[Trajectory] = deque()
        self._storing = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Store the runs that are left, and wait for learning to end. The memory stays open."""
        self._breaker.close()
        try:
            self._store()
        except EmgError as error:
            log.error("%s could not be stored. %s", plural(len(self._unstored), "run"), error)
        if self._learning:
            self._learning.wait()

    def recall(self, messages: Sequence[Any], tools: Iterable[Any] | None = None) -> Guidance | None:
        """Guidance for a conversation, if there is any."""
        found = self._breaker.call(
            "recall", lambda: self.memory.recall(messages, max_tokens=self._max_tokens, tools=tools)
        )
        return found or None

    def hold(self, messages: Sequence[Any], call_id: str | None) -> str | None:
        """What to give the model in place of running this call of its last message, or None to run it."""
        return self._breaker.call("check a call", lambda: self._notice(holding.up_to(messages, call_id)))

    def record(
        self,
        messages: Sequence[Any],
        *,
        run_id: str | None,
        task_id: str | None = None,
        guidance_id: str | None = None,
        outcome: Outcome = None,
        ended: str | None = None,
    ) -> None:
        """Store a conversation as a run, without the calls that were held."""
        try:
            conversation = holding.finished(messages)
            if not conversation.taken:
                return
            fields = {
                "task": conversation.task,
                "steps": conversation.taken,
                "task_id": task_id,
                "run_id": run_id,
                "ended": ended,
                "metadata": {"guidance_id": guidance_id} if guidance_id else {},
            }
            run = self._judged(fields, outcome)
        except InputError as error:
            log.warning("Run %s cannot be recorded. %s", run_id, error)
            return
        if len(self._unstored) < _UNSTORED:
            self._unstored.append(run)
        else:
            log.error("Run %s is lost: %s wait for the memory already.", run_id, plural(_UNSTORED, "run"))
        self._breaker.call("record a run", self._store)
        if self._breaker.is_down:
            log.warning("Run %s is kept in this process until the memory is back.", run_id)

    def _notice(self, conversation: holding.Conversation) -> str | None:
        if conversation.is_insisting:
            return None
        *taken, proposed = conversation.taken
        caution = check_after(self.memory, conversation.task, taken, proposed)
        if caution is None:
            return None
        notice = holding.notice(caution)
        told = any((step.action, step.result) == (proposed.action, notice) for step in conversation.held)
        return None if told else notice

    def _judged(self, fields: dict[str, Any], outcome: Outcome) -> Trajectory:
        pending = validated(Trajectory, fields)
        try:
            if outcome is None and self._outcome:
                outcome = self._outcome(pending)
            return validated(Trajectory, fields | {"success" if isinstance(outcome, bool) else "reward": outcome})
        except Exception:
            log.exception("Run %s is stored as pending, because its outcome could not be worked out.", pending.run_id)
            return pending

    def _recover(self) -> None:
        self.memory.recall("Is the memory back, with its embedding model?")
        self._store()

    def _store(self) -> None:
        with self._storing:
            while self._unstored:
                run = self._unstored[0]
                try:
                    self._store_one(run)
                except InputError as error:
                    log.warning("Run %s cannot be recorded. %s", run.run_id, error)
                self._unstored.popleft()

    def _store_one(self, run: Trajectory) -> None:
        """It is safe to repeat: a run is stored once, and feedback replaces that on the same guidance."""
        self.memory.ingest(run, pending=True)
        if run.success is None:
            return
        if self._learning:
            self._learning.request()
        if guidance_id := run.metadata.get("guidance_id"):
            # The namespace may have been dropped since the guidance was served.
            with suppress(LookupError):
                self.memory.feedback(guidance_id, float(run.success) if run.reward is None else run.reward)

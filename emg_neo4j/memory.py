"""The one object that users start from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

from emg_neo4j.errors import InputError
from emg_neo4j.graph.profile import Profile
from emg_neo4j.guidance.alone import check_alone
from emg_neo4j.guidance.episode import Episode, Journal
from emg_neo4j.guidance.feedback import Feedback, give_feedback
from emg_neo4j.guidance.poller import Poller
from emg_neo4j.guidance.recall import Query, Recaller
from emg_neo4j.guidance.review import Entry, Review
from emg_neo4j.guidance.shelf import Shelf
from emg_neo4j.guidance.values import Guidance
from emg_neo4j.ingestion import IngestReport, ingest
from emg_neo4j.learning.learner import Learner
from emg_neo4j.learning.pipeline import LearnReport, learn
from emg_neo4j.learning.rebuilding import begin_rebuilding
from emg_neo4j.lessons import Caution
from emg_neo4j.progress import Progress, silent
from emg_neo4j.readers import user_turns
from emg_neo4j.redaction import Redactor, Rule
from emg_neo4j.report import Comparison
from emg_neo4j.similarity.embedding import Embedder, Embedding
from emg_neo4j.store.database import Database
from emg_neo4j.store.namespace import Namespace
from emg_neo4j.strategies import StrategySettings
from emg_neo4j.training import Agent, Task, TrainReport, rollouts, train
from emg_neo4j.trajectory import ActionLike, Trajectory, action_of
from emg_neo4j.upkeep import archive, forgetting, inspection, outcomes

if TYPE_CHECKING:
    import neo4j


class Memory:
    """One namespace of runs, and what they teach. It connects on first use, and is safe to share between threads.

    The server is `driver`, else `uri`, else NEO4J_URI, else a local one that starts by itself.
    `redact` adds patterns or functions to the default redaction. `approved_only` serves only what a person approved.
    """

    def __init__(
        self,
        namespace: str = "default",
        *,
        uri: str | None = None,
        auth: Any = None,
        database: str | None = None,
        driver: "neo4j.Driver | None" = None,
        embedder: Embedder | None = None,
        profile: Profile | str | PathLike[str] | None = None,
        redact: Iterable[Rule] = (),
        approved_only: bool = False,
        strategies: StrategySettings | None = None,
    ) -> None:
        if not isinstance(profile, Profile | None):
            profile = Profile.load(profile)
        self.namespace = namespace
        self._database = Database(uri, auth, database, driver)
        self._space = Namespace(self._database, namespace, profile)
        self._redactor = Redactor(redact)
        self._shelf = Shelf(self._space, approved_only)
        self._recaller = Recaller(self._shelf, Embedding(embedder), self._redactor)
        self._poller = Poller(self._shelf)
        self._strategies = strategies or StrategySettings()
        self.review = Review(self._space, self._redactor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the server. A `driver` that was passed in stays open."""
        self._poller.stop()
        self._database.close()

    def ingest(
        self,
        runs: Trajectory | Iterable[Trajectory | Mapping[str, Any]],
        *,
        pending: bool = False,
        restore: bool = False,
        progress: Progress = silent,
    ) -> IngestReport:
        """Store the runs that are new. If some cannot be, the rest are, and an IngestError says which.

        `pending` accepts runs with no outcome, and `restore` runs that were forgotten.
        """
        if isinstance(runs, str | PathLike):
            raise InputError("ingest takes runs, not a path: pass read_trajectories(path).")
        many = [runs] if isinstance(runs, Trajectory | Mapping) else runs
        return ingest(self._space, many, self._redactor, pending=pending, restore=restore, progress=progress)

    def learn(
        self, *, exact: bool = False, executor: Executor | None = None, progress: Progress = silent
    ) -> LearnReport:
        """Work out corrections, workflows, lessons and strategies for the tasks that changed."""
        with self._learner(progress, executor) as learner:
            self._space.profile_in(learner.state)
            return learn(learner, self._strategies, exact=exact)

    def recall(
        self, task: Query, *, max_tokens: int = 600, strategies: int = 3, tools: Iterable[Any] | None = None
    ) -> Guidance:
        """Guidance for a task's text, or for the chat messages so far. `tools` are those that the agent has."""
        return self._recaller.recall(task, max_tokens, strategies, tools)

    def episode(
        self,
        task: Query,
        observation: str | None = None,
        *,
        run_id: str | None = None,
        task_id: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
    ) -> Episode:
        """Begin a live run of a task, or of a conversation from its opening messages."""
        if not isinstance(task, str):
            task = observation = "\n\n".join(user_turns(task))
        fields = {"run_id": run_id, "task_id": task_id, "tags": tags, "metadata": dict(metadata or {})}
        return self._episode(Journal.begin(namespace=self.namespace, task=task, observation=observation, **fields))

    def resume(self, saved: str | bytes) -> Episode:
        """Take up an episode from what its `dumps` returned, in this process or another."""
        return self._episode(Journal.load(saved, self.namespace))

    def check(self, action: ActionLike) -> Caution | None:
        """The caution that holds for an action whatever came before it. An episode knows the run, and catches more."""
        return check_alone(self._shelf, action_of(action))

    def feedback(self, guidance_id: str, reward: float, baseline: float | None = None) -> Feedback:
        """Say how a run that had this guidance went. `baseline` is the reward without it, if that is known."""
        return give_feedback(self._recaller, guidance_id, reward, baseline)

    def train(
        self,
        tasks: Iterable[Task],
        agent: Agent[Task],
        *,
        episodes: int | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> TrainReport:
        """Learn which strategies help: `agent(task, guidance)` plays with and without one, and returns its reward.

        `episodes` counts in all, one a task by default. The same tasks and seed take up where they left off.
        """
        return train(self._recaller, tasks, agent, episodes, seed, progress)

    def roll_out(
        self, tasks: Iterable[Task], agent: Agent[Task], count: int = 4, *, progress: Progress = silent
    ) -> list[Trajectory]:
        """Have `agent` play each task until `count` runs of it are stored for `learn`, and return the new ones."""
        runs = []
        for run in rollouts(self._recaller, tasks, agent, count, progress):
            self.ingest(run)
            runs.append(run)
        return runs

    def set_outcome(
        self,
        run_id: str,
        success: bool | None = None,
        *,
        reward: float | None = None,
        task: str | None = None,
    ) -> str:
        """Supply or correct a run's outcome, and return its stored id. `task` tells apart runs with one id."""
        return outcomes.set_outcome(self._space, run_id, success, reward, task)

    def lessons(self, *, new: bool = False) -> list[Entry]:
        """The lessons and strategies with their evidence, or only those not yet reviewed. See `review`."""
        return self.review.entries(new=new)

    def retire(
        self,
        *,
        before: date | str | None = None,
        tag: str | None = None,
        tool: str | None = None,
        undo: bool = False,
    ) -> int:
        """Stop counting as evidence the stored runs that meet every condition given, and say how many they are."""
        return outcomes.retire(self._space, before, tag, tool, not undo)

    def forget(
        self,
        *,
        run: str | None = None,
        task: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        everything: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> forgetting.Forgotten:
        """Delete runs, and remove or work out again all that was derived from them."""
        ids = forgetting.runs_to_forget(self._space, run, task, metadata, everything)
        if not dry_run:
            self._forget(ids, progress, everything)
        return forgetting.Forgotten(runs=tuple(ids), dry_run=dry_run)

    def drop(self) -> None:
        """Delete the namespace, and with it the record of what was forgotten."""
        with self._learner(silent) as learner:
            forgetting.drop_namespace(learner)

    def rebuild(
        self, *, exact: bool = False, executor: Executor | None = None, progress: Progress = silent
    ) -> LearnReport:
        """Work out all that is derived afresh, with this client's embedder and profile."""
        with self._learner(progress, executor) as learner:
            learner.write(partial(begin_rebuilding, rules=self._space.rules))
            return learn(learner, self._strategies, exact=exact)

    def export(self) -> list[Trajectory]:
        """The stored runs. `iter_runs` gives the same without holding them all."""
        return list(self.iter_runs())

    def iter_runs(self) -> Iterator[Trajectory]:
        return (run for _, run in archive.stored_runs(self._space))

    def export_archive(self, file: str | PathLike[str] | TextIO) -> dict[str, int]:
        """Write the runs, feedback, weights and overrides to a file, and count each kind."""
        if isinstance(file, str | PathLike):
            with archive.replacing(Path(file)) as opened:
                return archive.write_archive(self._space, opened)
        return archive.write_archive(self._space, file)

    def import_archive(self, path: str | PathLike[str], *, progress: Progress = silent) -> IngestReport:
        """Add what `export_archive` wrote, and learn from it."""
        forget = partial(self._forget, progress=progress)
        report = archive.read_archive(self._space, Path(path), self._redactor, forget, progress)
        self.learn(progress=progress)
        return report

    def stats(self) -> inspection.Stats:
        return inspection.stats(self._space)

    def show(self, name: str) -> inspection.Shown:
        """The run, task, correction, workflow, lesson, path or strategy with this id, or start of an id."""
        return inspection.show(self._space, name)

    def comparisons(self, *, limit: int = 200, correction: str | None = None) -> list[Comparison]:
        """Stored corrections, each with its two runs."""
        return list(inspection.comparisons(self._space, limit, correction))

    def _forget(self, ids: list[str], progress: Progress, everything: bool = False) -> None:
        with self._learner(progress) as learner:
            (forgetting.forget_everything if everything else forgetting.forget_runs)(learner, ids)
            learn(learner, self._strategies)
            forgetting.forget_wordings(learner)

    def _episode(self, journal: Journal) -> Episode:
        episode = Episode(journal, self._recaller, partial(self.ingest, pending=True))
        self._poller.serve(episode)
        return episode

    @contextmanager
    def _learner(self, progress: Progress, executor: Executor | None = None) -> Iterator[Learner]:
        with self._space.exclusively():
            yield Learner(self._space, self._recaller.embedding, self._shelf.index, executor, progress)

"""Guidance for TRL's GRPOTrainer: in front of each prompt as it is drawn, and with its rewards fed back.

coach = Coach(memory)
GRPOTrainer(model, reward_funcs=coach.reward(exact_match), train_dataset=coach.dataset(questions))
"""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from statistics import fmean
from typing import Any

from emg_neo4j.guidance.values import Guidance
from emg_neo4j.memory import Memory
from emg_neo4j.readers import user_turns

COLUMN = "guidance_id"

Prompt = str | list[dict[str, Any]]
Rewards = Sequence[float | None]


class Coach:
    """The memory is asked about a row's "task" if it has one, and otherwise about what its prompt's user says."""

    def __init__(self, memory: Memory, *, max_tokens: int = 300, strategies: int = 3) -> None:
        self._memory = memory
        self._recall = partial(memory.recall, max_tokens=max_tokens, strategies=strategies)

    def dataset(self, dataset: Any, *, feedback: bool = True) -> Any:
        """A `datasets.Dataset` whose prompts are guided by the weights of the moment at which they are drawn.

        With `feedback` off, as for an evaluation set, its rewards teach the memory nothing.
        """
        return dataset.with_transform(partial(self.guided, feedback=feedback))

    def guided(self, batch: Mapping[str, Sequence[Any]], *, feedback: bool = True) -> dict[str, Sequence[Any]]:
        """A batch of columns, with guidance in its prompts. The copies of a prompt that form a group share theirs."""
        if "prompt" not in batch:
            return dict(batch)
        prompts = batch["prompt"]
        tasks = batch.get("task") or [each if isinstance(each, str) else " ".join(user_turns(each)) for each in prompts]
        recalled = {task: self._recall(task) for task in dict.fromkeys(tasks)}
        return {
            **batch,
            "prompt": [_prepended(recalled[task], prompt) for task, prompt in zip(tasks, prompts, strict=True)],
            COLUMN: [recalled[task].id if feedback else None for task in tasks],
        }

    def reward(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The reward function, reporting the mean of each group as feedback. Wrap only the one that means success."""

        @wraps(function)
        def reporting(*arguments: Any, **columns: Any) -> Rewards:
            return self._report(function(*arguments, **columns), columns)

        @wraps(function)
        async def awaiting(*arguments: Any, **columns: Any) -> Rewards:
            return self._report(await function(*arguments, **columns), columns)

        return awaiting if inspect.iscoroutinefunction(function) else reporting

    def _report(self, rewards: Rewards, columns: Mapping[str, Any]) -> Rewards:
        groups = defaultdict(list)
        for guidance, reward in zip(columns.get(COLUMN, ()), rewards, strict=False):
            # TRL takes None, or NaN, to mean that this function does not apply to a row.
            if guidance and reward is not None and not math.isnan(reward):
                groups[guidance].append(float(reward))
        for guidance, group in groups.items():
            self._memory.feedback(guidance, fmean(group))
        return rewards


def _prepended(guidance: Guidance, prompt: Prompt) -> Prompt:
    if not guidance:
        return prompt
    if isinstance(prompt, str):
        return f"{guidance.text}\n\n{prompt}"
    # It goes in the first user message, since not every chat template has a system role.
    first = next((number for number, message in enumerate(prompt) if message["role"] == "user"), 0)
    content = prompt[first]["content"]
    parts = f"{guidance.text}\n\n" if isinstance(content, str) else [{"type": "text", "text": f"{guidance.text}\n\n"}]
    return [*prompt[:first], prompt[first] | {"content": parts + content}, *prompt[first + 1 :]]

"""The one place that talks to a language model, and only to an endpoint that the user has named."""

import os
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from emg_neo4j.errors import ModelError
from emg_neo4j.strategies.replies import Reply

T = TypeVar("T")
R = TypeVar("R", bound=Reply)

UNFIT = "the LLM's reply was unfit, so the built-in result stands"
_OUTAGE = "the LLM could not be asked ({}), so the built-in result stands"
_SECONDS = 120
_TOKENS = 2000
_REFUSALS = 3  # requests refused in a row, before the fault is taken to be the endpoint's and not theirs


class Llm:
    """`problems` counts the questions that got no usable answer, by reason."""

    def __init__(self, url: str, model: str, key: str | None, problems: Counter[str]) -> None:
        try:
            import openai
        except ImportError as error:
            raise ModelError("Learning with an LLM needs its client: pip install openai.") from error
        self.model = model
        self.problems = problems
        self.outage = ""
        self._refusals = 0
        # Left to itself, the client would send this endpoint the user's OpenAI credentials from the environment.
        key = key or os.environ.get("EMG_LLM_KEY") or "none"
        self._client = openai.OpenAI(base_url=url, api_key=key, timeout=_SECONDS, max_retries=1)
        self._client.organization = self._client.project = None
        self._client._custom_headers = {}

    def close(self) -> None:
        self._client.close()

    def ask(self, instructions: str, question: str, shape: type[R], use: Callable[[R], T]) -> T | None:
        """What `use` makes of the reply, or None. After an outage nothing more is sent."""
        import openai

        if not self.outage:
            try:
                completion = self._client.chat.completions.parse(
                    model=self.model,
                    messages=[{"role": "system", "content": instructions}, {"role": "user", "content": question}],
                    response_format=shape,
                    max_completion_tokens=_TOKENS,
                    seed=0,
                )
                self._refusals = 0
                return use(shape.model_validate(completion.choices[0].message.parsed))
            except openai.BadRequestError:
                self._refusals += 1
                self.outage = _OUTAGE.format("HTTP 400") if self._refusals >= _REFUSALS else ""
            except openai.APIStatusError as error:
                self.outage = _OUTAGE.format(f"HTTP {error.status_code}")
            except openai.APIConnectionError:
                self.outage = _OUTAGE.format("no connection")
            # The client does not check a body's shape, so one that is no completion fails in any of these ways.
            except (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError):
                pass
        self.problems[self.outage or UNFIT] += 1
        return None

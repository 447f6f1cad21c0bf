"""What a person has said of a piece of advice. It is primary data: learning never changes it."""

from typing import Literal

from pydantic import Field

from emg_neo4j.lessons import Lesson
from emg_neo4j.trajectory import Frozen

Status = Literal["approved", "pinned", "disabled"]


class Override(Frozen):
    id: str = Field(title="Item")
    status: Status | None = Field(default=None, title="Status")
    text: str | None = Field(default=None, title="Own Wording")
    added: bool = Field(default=False, title="Added By A Person")
    tools: tuple[str, ...] = Field(default=(), title="Tools")

    def own_lesson(self) -> Lesson | None:
        if not (self.added and self.text):
            return None
        topic = self.tools[0] if self.tools else ""
        return Lesson(id=self.id, kind="added", topic=topic, text=self.text, tools=self.tools, universal=True)

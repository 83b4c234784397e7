"""What the model can do on its way. There is no shell, and no tool holds a credential."""

from dataclasses import dataclass

from pydantic import Field

from bot.agent.faults import ServerFault
from bot.agent.fetch import fetch
from bot.agent.loop import Desk, Tool, converse
from bot.agent.prompt import render
from bot.agent.skills import skills_in
from bot.agent.workspace import PAGE_CHARACTERS
from bot.kernel.errors import EvoError


class ListFiles(Tool[str]):
    """List the repository's files."""

    path: str = ""
    """A folder or a glob. Empty for all."""

    def run(self, desk: Desk) -> str:
        return desk.workspace.listing(self.path)


class SearchFiles(Tool[str]):
    """Find the lines that hold a text. Literal and case-sensitive."""

    query: str = Field(min_length=1, max_length=500, pattern=r"^[^\x00\n]*$")
    path: str = ""
    """A folder or a glob. Empty for all."""

    def run(self, desk: Desk) -> str:
        return desk.workspace.search(self.query, self.path)


class ReadFile(Tool[str]):
    """Read a file, with your edits so far."""

    path: str
    start_line: int = Field(default=1, ge=1)

    def run(self, desk: Desk) -> str:
        return desk.workspace.read(self.path, self.start_line)


class EditFile(Tool[str]):
    """Replace an exact text in a file."""

    path: str
    old: str = Field(min_length=1)
    """Must occur once, unless replace_all is set."""
    new: str
    replace_all: bool = False

    def run(self, desk: Desk) -> str:
        desk.workspace.edit(self.path, self.old, self.new, everywhere=self.replace_all)
        return f"Edited {self.path}."


class CreateFile(Tool[str]):
    """Write a whole file."""

    path: str
    content: str

    def run(self, desk: Desk) -> str:
        desk.workspace.create(self.path, self.content)
        return f"Wrote {self.path}."


class DeleteFile(Tool[str]):
    """Delete a file."""

    path: str

    def run(self, desk: Desk) -> str:
        desk.workspace.delete(self.path)
        return f"Deleted {self.path}."


class QueryMemory(Tool[str]):
    """Look up fixes that worked in this repository, and those that failed or were rejected."""

    query: str
    """Words from an error, a symbol or a package."""

    @classmethod
    def offered(cls, desk: Desk) -> bool:
        return desk.task.recall is not None

    def run(self, desk: Desk) -> str:
        return (desk.task.recall and desk.task.recall(self.query)) or "Nothing is remembered about that."


class LoadSkill(Tool[str]):
    """Read one of the repository's skills."""

    name: str

    @classmethod
    def offered(cls, desk: Desk) -> bool:
        return bool(skills_in(desk.task.instructions))

    def run(self, desk: Desk) -> str:
        skills = skills_in(desk.task.instructions)
        if self.name not in skills:
            raise EvoError(f"The skills are: {', '.join(skills)}.")
        return desk.clipped(skills[self.name].body, PAGE_CHARACTERS)


class FetchUrl(Tool[str]):
    """Read a web page. Only addresses on the operator's allowlist answer."""

    url: str

    @classmethod
    def offered(cls, desk: Desk) -> bool:
        return bool(desk.model.fetch_allow)

    def run(self, desk: Desk) -> str:
        return desk.clipped(fetch(self.url, desk.model.fetch_allow), PAGE_CHARACTERS)


class WebSearch(Tool[str]):
    """Search the web."""

    query: str

    @classmethod
    def offered(cls, desk: Desk) -> bool:
        return desk.model.web_search

    def run(self, desk: Desk) -> str:
        # A request of its own: the provider's search sees the query, and none of the repository.
        search = desk.conversation("Search the web. Answer briefly, and give your sources.", self.query)
        try:
            return desk.clipped(search.reply(web_search=True).text, PAGE_CHARACTERS)
        except ServerFault as fault:
            raise EvoError(f"{fault} Go on without searching the web.") from fault


@dataclass(frozen=True)
class Finding:
    text: str


class Answer(Tool[Finding]):
    """Give your answer, and end."""

    text: str

    def run(self, desk: Desk) -> Finding:
        return Finding(self.text)


class Ask(Tool[str]):
    """Have a question answered in a fresh context that can read the repository. It draws on your budget."""

    question: str

    def run(self, desk: Desk) -> str:
        conversation = desk.conversation(render("ask", desk), self.question)
        return converse(desk, conversation, (*READING, Answer), Finding).text


READING = (ListFiles, SearchFiles, ReadFile, QueryMemory, LoadSkill, FetchUrl, WebSearch)
EDITING = (EditFile, CreateFile, DeleteFile)

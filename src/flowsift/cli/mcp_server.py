"""Search for agents, over the Model Context Protocol."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from flowsift.errors import FlowsiftError
from flowsift.text import valid_unicode

if TYPE_CHECKING:
    from flowsift.tasks.search import Hit, Index

_SKIPS_NAMED = 20
_DETAILS = ("signals", "matched")  # These cost an agent tokens, so only `explain` gives them.

QueryText = Annotated[str, Field(description="What the code does, the name of a symbol, or a piece of code.")]
Within = Annotated[str, Field(description="A served folder, or a folder or file below one, to search in.")]
Count = Annotated[int, Field(ge=1, le=50, description="How many hits.")]
Language = Annotated[str, Field(description="Only files in this language, such as python or kotlin.")]


class Workspace:
    """The served folders. Every path from a client passes through `locate`."""

    def __init__(self, folders: list[Path], model: str | None) -> None:
        self.roots = [Path(os.path.realpath(folder)) for folder in folders]
        for folder in folders:
            if not folder.is_dir():
                raise FlowsiftError(f"{folder}: no such folder")
        self._model = model
        self._indexes: dict[Path, Index] = {}
        self._turn = threading.Lock()  # One call already uses every core.

    def locate(self, path: str) -> tuple[Path, str]:
        """The served folder that holds a path, and the path relative to it."""
        places = {Path(os.path.realpath(root / path)) for root in self.roots}
        found = {
            place: root
            for place in places
            for root in self.roots
            if place.is_relative_to(root) and place.exists()
        }
        if len(found) != 1:
            problem = "is ambiguous; give a full path in one of" if found else "is not found in"
            raise FlowsiftError(f"the path {path!r} {problem} the served folders: {self}")
        ((place, root),) = found.items()
        return root, place.relative_to(root).as_posix()

    def answer(self, path: str, ask: "Callable[[Index, str], list[Hit]]") -> dict[str, Any]:
        from flowsift.tasks.search import Index  # The model loads at the first call, after the handshake.

        with self._turn, _as_tool_error():
            root, relative = self.locate(path)
            if root not in self._indexes:
                self._indexes[root] = Index(root, self._model, workers=None)
            index = self._indexes[root]
            results = [_result(hit) for hit in ask(index, relative)]
            skipped = [{"path": valid_unicode(path), "reason": reason} for path, reason in index.skipped]
        return {
            "root": valid_unicode(str(root)),
            "results": results,
            "skipped": skipped[:_SKIPS_NAMED],
            "skipped_count": len(skipped),
        }

    def __str__(self) -> str:
        return valid_unicode(", ".join(map(str, self.roots)))


def build_server(folders: list[Path], model: str | None) -> MCPServer:
    workspace = Workspace(folders, model)
    instructions = f"Searches the code in: {workspace}. Paths in a result are relative to its root."
    server = MCPServer(
        "flowsift", instructions=instructions, version=version("flowsift"), log_level="WARNING"
    )
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))

    def find(query: str, path: str, k: int, language: str, *, explain: bool) -> dict[str, Any]:
        return workspace.answer(
            path,
            lambda index, relative: index.search(
                query, k, explain=explain, language=language or (), include=_pattern_for(relative)
            ),
        )

    @tool
    def search(query: QueryText, path: Within = ".", k: Count = 5, language: Language = "") -> dict[str, Any]:
        """Find functions, types and other code by meaning or by name, in the files as they are now."""
        return find(query, path, k, language, explain=False)

    @tool
    def explain(
        query: QueryText, path: Within = ".", k: Count = 3, language: Language = ""
    ) -> dict[str, Any]:
        """Search, and give for each hit the few tokens that the model needed and what each signal added."""
        return find(query, path, k, language, explain=True)

    @tool
    def similar(path: str, line: int, k: Count = 5) -> dict[str, Any]:
        """Find code like the function or block at a line of a file."""
        return workspace.answer(path, lambda index, relative: index.similar(relative, line, k))

    return server


def _result(hit: "Hit") -> dict[str, Any]:
    result = {key: value for key, value in hit.as_json().items() if hit.evidence or key not in _DETAILS}
    return result | {"path": valid_unicode(hit.path), "score": round(hit.score, 3)}


def _pattern_for(relative: str) -> list[str]:
    return [] if relative == "." else ["/" + re.sub(r"[*?[\\ ]", r"\\\g<0>", relative)]


@contextmanager
def _as_tool_error() -> Iterator[None]:
    """The SDK hides the message of any other kind of error from the client."""
    try:
        yield
    except (ValueError, OSError) as error:
        raise ToolError(valid_unicode(str(error))) from error

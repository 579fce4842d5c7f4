"""Check the files that a command will write, before its work, which may take long."""

from collections.abc import Iterable
from pathlib import Path

from flowsift.errors import FlowsiftError


def check_outputs(*outputs: Path | None, inputs: Iterable[Path] = (), code: Path | None = None) -> None:
    """`outputs` are reports, and `code` is the one output that may be a source file."""
    from flowsift.syntax import language_of

    files = [file for file in (*outputs, code) if file]
    if len({file.resolve() for file in files}) < len(files):
        raise FlowsiftError("two options name the same file; each needs a file of its own")
    for source in filter(Path.exists, inputs):
        if any(file.exists() and file.samefile(source) for file in files):
            raise FlowsiftError(f"{source} is the input, which is never changed; write to another file")
    for file in files:
        if file.is_dir() or not file.parent.is_dir():
            raise FlowsiftError(f"cannot write {file}: name a file in a folder that exists")
        # Whoever takes `--sarif` for a flag must not lose the file that they name after it.
        if file != code and (language_of(file) or (file.is_file() and file.read_bytes().startswith(b"#!"))):
            raise FlowsiftError(f"{file} looks like source code, so no report is written there")

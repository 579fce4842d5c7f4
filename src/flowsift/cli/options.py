"""Options that read the same in many commands."""

from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

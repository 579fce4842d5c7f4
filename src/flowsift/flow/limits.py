"""Past these limits a graph is refused, as it could take minutes or gigabytes."""

from flowsift.errors import FlowsiftError

MAX_NESTING = 2_000  # branches, loops and functions inside each other; expressions have no limit
MAX_MERGES = 4_000_000  # n variables set in n nested or crossing branches merge n * n times
MAX_EDGES = 2_000_000  # n conditional definitions and n uses of one variable have n * n edges


def too_deep() -> FlowsiftError:
    return FlowsiftError(
        f"the code nests branches, loops or functions deeper than the limit of {MAX_NESTING:,}"
    )


def too_tangled() -> FlowsiftError:
    return FlowsiftError(f"the code's branches merge more values than the limit of {MAX_MERGES:,}")


def too_many_edges() -> FlowsiftError:
    return FlowsiftError(
        f"the data flow has more edges than the limit of {MAX_EDGES:,}; pass less code at once"
    )

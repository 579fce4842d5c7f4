"""Data flow: which definitions reach each use, and which uses feed each definition.

One analysis serves every language:

1. `walk` runs the language's table of `rules` over the tree. That gives a `Program`: blocks of a
   control-flow graph, scopes, and the accesses to names in them.
2. `names` groups the accesses into variables.
3. `reaching` links each variable's definitions to its uses, and `closures` does so across functions.
"""

from flowsift.flow.graph import Graph, Occurrence, data_flow, flow_of

__all__ = ["Graph", "Occurrence", "data_flow", "flow_of"]

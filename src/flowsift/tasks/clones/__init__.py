"""Duplicated logic: the groups in a tree, and the verdict on one pair.

Three searches of rising cost find a tree's groups, and none compares all pairs:

1. `forms` has digests that exact and renamed copies share.
2. `edited` finds copies with most of their text in common.
3. `rewritten` asks a model, which reads the `traits` of the `operations` that code performs.
"""

from flowsift.tasks.clones.baseline import Baseline
from flowsift.tasks.clones.comparison import Comparison, compare
from flowsift.tasks.clones.finder import find_clones
from flowsift.tasks.clones.groups import Clones, Group, Match, Member

__all__ = ["Baseline", "Clones", "Comparison", "Group", "Match", "Member", "compare", "find_clones"]

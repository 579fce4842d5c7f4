"""Code reduced to what data flow needs, with no trace of its language.

A block is a number, and an occurrence of a name is the byte at which it starts.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

# What an access does, as bits. They are plain integers because enum.Flag is ten times slower.
READ = 1
WRITE = 2  # alone, the earlier value may survive
KILL = 4  # alone, the variable is unbound
DEFINE = WRITE | KILL
DECLARE = 8  # the name is a variable of this scope from here on
DECLARE_IF_NEW = 16  # the same, unless it names a variable already
TENTATIVE = 32  # the name may well be a function or a type: it counts only if something defines it
RELAY = 64  # it hands on an outer variable's value, which is no news outside this function

Edge = tuple[int, int]


class Capture(Enum):
    """How a function holds a variable of the function around it."""

    SHARED = auto()  # each side sees what the other writes later
    BORROWED = auto()  # the outer side sees the inner side's writes until it writes itself
    DEFERRED = auto()  # the same, and it runs only once
    COPIED = auto()  # the inner side has the value from when it was made


class Origin(Enum):
    """Whose variable a name means throughout a scope."""

    OWN = auto()
    ENCLOSING = auto()
    GLOBAL = auto()


@dataclass(slots=True)
class Access:
    action: int
    name: bytes
    at: int
    block: int


@dataclass(slots=True, eq=False)
class Routine:
    """A function or the top level. Its blocks have no edges to those of any other."""

    parent: Routine | None
    made_in: int  # the parent's block that creates it
    entry: int
    exit: int
    capture: Capture = Capture.SHARED
    captures: dict[bytes, Capture] = field(default_factory=dict)  # exceptions to `capture`
    isolated: bool = False  # sees only the outer variables that it asks for


@dataclass(slots=True, eq=False)
class Region:
    """A scope, with its accesses and inner scopes in the order of evaluation."""

    routine: Routine
    unordered: bool = False  # a declaration also holds for the code above it
    private: bool = False  # hidden from the functions inside it, like a Python class body
    hoisted: dict[bytes, Origin] = field(default_factory=dict)
    items: list[Access | Region] = field(default_factory=list)


@dataclass(slots=True)
class Program:
    top: Region
    routines: list[Routine]
    predecessors: list[list[int]]  # of each block
    owners: list[Routine]  # of each block
    ends: dict[int, int]  # of each occurrence
    bound: set[bytes]  # the names that are declared or assigned anywhere
    assignments: list[Edge]  # from an occurrence on the right to the name that it is assigned to
    has_dead_code: bool = False  # whether any statement follows a jump


@dataclass(slots=True, eq=False)
class Variable:
    owner: Routine
    fresh: bool = False  # each pass through its scope makes a new one
    captured: bool = False  # another routine accesses it
    changes: int = 0  # how many accesses write or unbind it
    accesses: list[Access] = field(default_factory=list)

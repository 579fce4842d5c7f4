"""What holds for all commands: an example in the help, no network, and a refusal past the limits."""

import ctypes
import json
import os
import platform
import resource
import signal
import struct
import subprocess
import sys
from importlib.metadata import version

import pytest
import typer
from typer.testing import CliRunner

from flowsift.cli import app

SOCKET_CALL = {"x86_64": 41, "aarch64": 198}.get(platform.machine()) if sys.platform == "linux" else None
on_linux = pytest.mark.skipif(not SOCKET_CALL, reason="needs Linux's seccomp and memory limits")

PYTHON = """def mean(values, weights):
    total = 0
    for value, weight in zip(values, weights):
        total += value * weight
    return total / max(sum(weights), 1)
"""
JAVA = "class A {\n    int twice(int value) {\n        return value * 2;\n    }\n}\n"


def commands(group, *path):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, *path, name)
        else:
            yield " ".join([*path, name]), command


COMMANDS = dict(commands(typer.main.get_command(app)))


def run(line, folder, before):
    command = [sys.executable, "-m", "flowsift", *line.split()]
    return subprocess.run(
        command, cwd=folder, preexec_fn=before, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_has_an_example(name):
    assert f"flowsift {name}" in COMMANDS[name].help.partition("Example")[2]


@pytest.mark.parametrize("group", [[], ["train"], ["eval"]])
def test_no_summary_is_cut_short_in_80_columns(group):
    listed = CliRunner().invoke(app, [*group, "--help"], terminal_width=78).output.partition("Commands:")[2]
    assert "search" in listed and "..." not in listed


def test_the_version_is_shown():
    assert CliRunner().invoke(app, ["--version"]).output == f"flowsift {version('flowsift')}\n"


def test_the_command_line_starts_without_heavy_imports():
    program = "import sys, flowsift.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "onnxruntime", "rich", "torch", "tree_sitter"}.intersection(loaded)


@pytest.mark.parametrize(
    ("typed", "offered"), [("tran", "translate"), ("eval mi", "misuse"), ("clones --qu", "--quick")]
)
def test_the_shell_completes(typed, offered):
    asking = {
        "_FLOWSIFT_COMPLETE": "complete_bash",
        "COMP_WORDS": f"flowsift {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    answer = subprocess.check_output([sys.executable, "-m", "flowsift"], env=os.environ | asking, text=True)
    assert answer.split() == [offered]


def forbid_network():
    """Have the kernel end this process, or any child, if it makes an IP socket: in native code too."""
    load, if_equal, answer = 0x20, 0x15, 0x06
    steps = [
        (load, 0, 0, 0),  # the system call's number
        (if_equal, 0, 3, SOCKET_CALL),
        (load, 0, 0, 16),  # its first argument
        (if_equal, 2, 0, 2),  # AF_INET
        (if_equal, 1, 0, 10),  # AF_INET6
        (answer, 0, 0, 0x7FFF0000),  # allow
        (answer, 0, 0, 0x80000000),  # kill
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    assert prctl(38, word(1), word(0), word(0), word(0)) == 0  # PR_SET_NO_NEW_PRIVS
    assert prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0  # PR_SET_SECCOMP


@on_linux
def test_the_guard_notices_a_socket():
    done = subprocess.run([sys.executable, "-c", "import socket; socket.socket()"], preexec_fn=forbid_network)
    assert done.returncode == -signal.SIGSYS


OFFLINE = [
    "search average --explain",
    "index --full",
    "mcp",
    "flow a.py -o a.html",
    "embed . -o a.npy",
    "clones --explain --html a.html --sarif a.sarif",
    "compare a.py b.py",
    "name A.java --explain",
    "misuse --threshold 0.0001 --explain",
    "translate A.java --to csharp",
    "refine A.java",
    "reduce a.py --query average",
    "audit A.java --model name --json",
    "corpus . -o corpus",
    "eval search rows.jsonl",
]


def test_no_command_is_missing_from_the_offline_list():
    assert {line.split()[0] for line in OFFLINE} == {name.split()[0] for name in COMMANDS} - {"train"}


@on_linux
@pytest.mark.parametrize("line", OFFLINE)
def test_no_command_on_a_bundled_model_opens_a_connection(tmp_path, line):
    (tmp_path / "a.py").write_text(PYTHON)
    (tmp_path / "b.py").write_text(PYTHON.replace("total", "added"))
    (tmp_path / "A.java").write_text(JAVA)
    (tmp_path / "rows.jsonl").write_text(json.dumps({"code": PYTHON, "query": "mean", "language": "python"}))
    done = run(line, tmp_path, forbid_network)
    assert done.returncode == 0, done.stderr
    if line.startswith("audit"):  # it would record a model's death, and go on
        assert not json.loads(done.stdout)["failed"]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # ends a hang
    os.environ["OMP_NUM_THREADS"] = "2"  # each thread has a stack and buffers


PAST_THE_LIMITS = {
    "long.py": lambda: "x = y\n" * 1_400_000,
    "long.java": lambda: "int x = y;\n" * 800_000,
    "deep.py": lambda: "def f(a, b):\n    return " + "lambda a: " * 2_500 + "b\n",
    "deep.java": lambda: "class A { void f(int a) {" + "if (a > 0) {\n" * 2_500 + "}\n" * 2_502,
    "angles.java": lambda: "a<\n" * 100_000,
    "functions.js": lambda: "function f() {\n" * 50_000 + "}\n" * 50_000,
}


@on_linux
@pytest.mark.parametrize(
    "line",
    [
        "flow long.py",
        "flow deep.java",
        "flow angles.java",
        "search word angles.java",
        "embed functions.js -o a.npy",
        "embed deep.py -o a.npy",
        "clones angles.java",
        "clones long.py",
        "compare deep.java deep.java",
        "name long.java",
        "misuse deep.py",
        "misuse long.py",
        "translate angles.java",
        "translate deep.java",
        "refine long.java",
        "reduce long.py --query word",
        "audit angles.java --model name",
    ],
)
def test_input_past_the_limits_is_refused_or_skipped_by_name(tmp_path, line):
    name = next(word for word in line.split() if word in PAST_THE_LIMITS)
    (tmp_path / name).write_text(PAST_THE_LIMITS[name]())
    done = run(line, tmp_path, cap_memory)
    assert done.returncode in (0, 2) and "Traceback" not in done.stderr, done.stderr
    assert "limit" in done.stderr or "too long" in done.stderr

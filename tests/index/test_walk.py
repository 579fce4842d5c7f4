import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowsift.index.walk import MAX_FILE_BYTES, NotSearchableError, walk

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def make(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def listed(root):
    return [file.path for file in walk(root).files]


def git(root, *arguments):
    return subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture(autouse=True)
def no_personal_git_settings(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    return home


def test_nested_rules_hold_outside_a_checkout(tmp_path):
    sources = dict.fromkeys(
        ["a.py", "a.gen.py", "out/b.py", "sub/keep.gen.py", "sub/own.py", "sub/x/own.py"], ""
    )
    make(
        tmp_path,
        sources | {".gitignore": "*.gen.py\nout/\n[z-a\n", "sub/.gitignore": "!keep.gen.py\n/own.py"},
    )
    assert listed(tmp_path) == ["a.py", "sub/keep.gen.py", "sub/x/own.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_rules_hold_however_they_were_saved(tmp_path, encoding):
    make(
        tmp_path,
        {"a.py": "", "b.py": "", "é.py": "", ".gitignore": "a.py\r\n# café\r\né.py\r\n".encode(encoding)},
    )
    assert listed(tmp_path) == ["b.py"]


@needs_git
def test_a_folder_of_a_checkout_inherits_every_source_of_rules(tmp_path):
    root = make(tmp_path / "repo", {f"src/{name}.py": "" for name in "abcd"} | {".gitignore": "/src/a.py"})
    git(root, "init")
    make(tmp_path, {"repo/.git/info/exclude": "b.py", "excludes": "c.py", ".gitignore": "*"})
    git(root, "config", "core.excludesFile", str(tmp_path / "excludes"))
    assert listed(root) == ["src/d.py"]
    assert listed(root / "src") == ["d.py"]


def test_a_linked_work_tree_uses_the_main_exclude_file_and_the_default_excludes(
    tmp_path, no_personal_git_settings
):
    make(no_personal_git_settings, {"git/ignore": "c.py"})
    make(tmp_path, {"main/.git/info/exclude": "a.py", "main/.git/worktrees/w/commondir": "../..\n"})
    make(tmp_path / "w", {".git": "gitdir: ../main/.git/worktrees/w\n", "a.py": "", "b.py": "", "c.py": ""})
    assert listed(tmp_path / "w") == ["b.py"]


def test_an_ignored_folder_is_searched_when_asked_for(tmp_path):
    make(tmp_path, {".git/HEAD": "", ".gitignore": "vendor/", "vendor/lib/a.py": ""})
    assert listed(tmp_path) == []
    assert listed(tmp_path / "vendor" / "lib") == ["a.py"]


PATTERNS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "!", "/", "**/", "!/"]),
    st.sampled_from(
        [
            "a",
            "b",
            "*",
            "*.py",
            "x.py",
            "a/b",
            "a/*",
            "a/**",
            "?.c",
            "[xy].*",
            "[!x].*",
            "**/b",
            "a/**/x.py",
            "x.py ",
            "\\x.py",
        ]
    ),
    st.sampled_from(["", "", "/"]),
)


@needs_git
def test_rules_agree_with_git(tmp_path):
    make(tmp_path, {f"{folder}{name}": "" for folder in ["", "a/", "b/", "a/b/"] for name in ["x.py", "y.c"]})
    git(tmp_path, "init")

    @settings(max_examples=150)
    @given(st.lists(PATTERNS, max_size=4), st.lists(PATTERNS, max_size=2))
    def check(outer, inner):
        make(tmp_path, {".gitignore": "\n".join(outer), "a/.gitignore": "\n".join(inner)})
        seen_by_git = git(tmp_path, "ls-files", "--others", "--exclude-standard").split()
        assert listed(tmp_path) == sorted(path for path in seen_by_git if not path.endswith(".gitignore"))

    check()


def test_dependencies_hidden_files_and_keys_are_left_alone(tmp_path):
    foreign = [
        "node_modules/p/i.js",
        "env/pyvenv.cfg",
        "env/lib/m.py",
        ".env",
        "id_rsa",
        "tls.pem",
        "logo.png",
    ]
    make(
        tmp_path,
        dict.fromkeys(
            [*foreign, "yarn.lock", "package-lock.json", "spin-lock.c", "build/task.py", "bin/tool"], ""
        ),
    )
    assert listed(tmp_path) == ["bin/tool", "build/task.py", "spin-lock.c"]


def test_links_count_once_and_never_lead_out(tmp_path):
    root = make(tmp_path, {"tree/a.py": "", "tree/sub/b.py": "", "outside/c.py": ""}) / "tree"
    os.link(root / "a.py", root / "hard.py")
    os.mkfifo(root / "pipe.py")
    links = {"soft.py": "a.py", "sub/loop": "..", "self": "self", "gone.py": "none", "out": "../outside"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert listed(root) == ["a.py", "sub/b.py"]
    assert dict(walk(root).skipped) == {
        "gone.py": "broken link",
        "self": "broken link",
        "out": "link out of the tree",
        "pipe.py": "not a regular file",
    }


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch):
    make(tmp_path, {"a.py": "", "locked/b.py": ""})
    scandir = os.scandir

    def refusing(folder):  # Permissions would not stop the root user.
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert listed(tmp_path) == ["a.py"]
    assert walk(tmp_path).skipped == [("locked", "unreadable: Permission denied")]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("bundle.js", b"/*! licence */\n" + b"var a=function(){return 1};" * 200, "minified"),
        ("small.min.js", b"var a=1", "minified"),
        ("blob.py", bytes(range(256)), "binary"),
        ("huge.c", b"\n" * (MAX_FILE_BYTES + 1), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_source_is_refused_with_a_reason(tmp_path, name, content, reason):
    (file,) = walk(make(tmp_path, {name: content})).files
    with pytest.raises(NotSearchableError, match=reason):
        file.read()


def test_one_long_line_does_not_make_a_file_minified(tmp_path):
    source = f'ICON = "{"A" * 50_000}"\n\n\ndef icon():\n    """The logo."""\n    return ICON\n'
    (file,) = walk(make(tmp_path, {"icon.py": source})).files
    assert file.read() == source

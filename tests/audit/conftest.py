import json

import pytest

MODEL = """
import os, signal, time
from pathlib import Path

def predict(programs):
    print("noise from the model")
    risky, safe = {"risky": 0.9, "safe": 0.1}, {"safe": 0.8, "risky": 0.2}
    return [risky if "needle" in one else safe for one in programs]

is_broken = False

def unruly(programs):
    global is_broken
    if is_broken or "raises" in programs[0]:
        is_broken = True
        raise RuntimeError("out of memory")
    if "hangs" in programs[0]:
        time.sleep(600)
    if "dies" in programs[0]:
        os.kill(os.getpid(), signal.SIGKILL)
    return predict(programs)

def gated(programs):
    while "gate" in programs[0] and not Path("open").exists():
        Path(f"waiting-{os.getpid()}").touch()
        time.sleep(0.02)
    return predict(programs)

def score(programs):
    return [0.75 if "needle" in one else 0.25 for one in programs]
"""


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "toy.py").write_text(MODEL)
    return tmp_path


@pytest.fixture
def write_data(workplace):
    """Functions that call the given names. Those with a needle are risky, and so is the first."""

    def write(names, file="data.jsonl"):
        rows = [
            {
                "code": f"def f{number}(a, b):\n    c = {name}(a) + {number}\n    return c * b\n",
                "language": "python",
                "label": "risky" if name == "needle" or not number else "safe",
            }
            for number, name in enumerate(names)
        ]
        (workplace / file).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return workplace / file

    return write

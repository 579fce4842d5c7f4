import os
from pathlib import Path

import onnx
import pytest

from flowsift import FlowsiftError
from flowsift.model import runtime
from flowsift.model.locate import EXPORTED
from flowsift.model.vocabulary import BUNDLED


def test_telemetry_is_off_before_the_runtime_loads_and_by_a_switch_that_it_documents(monkeypatch):
    loaded = runtime.import_runtime()
    assert b"ORT_DISABLE_TELEMETRY=1" in Path(loaded.__file__).with_name("Privacy.md").read_bytes()
    seen = []
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    monkeypatch.setattr(
        runtime, "import_module", lambda name: seen.append(os.environ["ORT_DISABLE_TELEMETRY"]) or loaded
    )
    runtime.import_runtime()
    assert seen == ["1"]


def test_the_runtime_knows_the_options_by_our_names(monkeypatch, tmp_path):
    """It passes over a name that it does not know."""
    onnxruntime = runtime.import_runtime()
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    monkeypatch.setattr(onnxruntime, "SessionOptions", lambda: options)
    runtime.open_session(BUNDLED / EXPORTED)
    kinds = {node.op_type for node in onnx.load(options.optimized_model_filepath).graph.node}
    assert {kind for kind in kinds if "Norm" in kind} == {"LayerNormalization"}
    assert (
        b"session.x64quantprecision"
        in Path(onnxruntime.capi.onnxruntime_pybind11_state.__file__).read_bytes()
    )


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1"])
def test_a_damaged_network_is_named_and_nothing_is_printed(tmp_path, capfd, content):
    (tmp_path / EXPORTED).write_bytes(content)
    with pytest.raises(FlowsiftError, match="missing or damaged"):
        runtime.open_session(tmp_path / EXPORTED)
    assert capfd.readouterr() == ("", "")

import numpy as np
import pytest
import torch
from torch import nn

from flowsift.model.export import export_module
from flowsift.model.quantised import dequantised_weights
from flowsift.model.runtime import open_session


@pytest.mark.parametrize("integer_kernels", [False, True])
def test_any_module_exports_and_gives_its_weights_back(tmp_path, integer_kernels):
    torch.manual_seed(0)
    module = nn.Sequential(nn.Embedding(2000, 64), nn.Linear(64, 64), nn.LayerNorm(64), nn.Linear(64, 8))
    path, samples = tmp_path / "module.onnx", [(torch.arange(50).view(2, 25),)]
    export_module(module, samples, {"ids": {0: "rows", 1: "slots"}}, path, integer_kernels=integer_kernels)
    ids = torch.randint(50, (3, 7))
    [found] = open_session(path).run(None, {"ids": ids.numpy()})
    np.testing.assert_allclose(found, module(ids).detach(), atol=0.05)
    stored = dequantised_weights(path)
    for name, weight in module.state_dict().items():
        np.testing.assert_allclose(stored[name], weight, atol=0.02)

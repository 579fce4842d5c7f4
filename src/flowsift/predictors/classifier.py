"""A Hugging Face sequence classifier, by name or folder."""

from pathlib import Path
from typing import Any

from flowsift.errors import FlowsiftError, require_extra
from flowsift.predictors.subject import Attended, Question
from flowsift.syntax import Span


class Classifier:
    """Probabilities by label; a score if the model has one output. Also a `Subject`."""

    def __init__(self, name: str | Path, device: str = "cpu") -> None:
        path = Path(name)
        is_local = isinstance(name, Path) or path.is_file() or ("/" in name and path.parent.is_dir())
        if is_local and not path.is_dir():  # A mistyped path must not be sent to the hub.
            raise FlowsiftError(f"no classifier at {name}: give a folder, a hub name or module:function")
        require_extra("torch", "a Hugging Face classifier")
        import transformers
        from huggingface_hub import constants

        from flowsift.model.gpu import gpu

        constants.HF_HUB_DISABLE_TELEMETRY = True
        self._device = device if device == "cpu" else gpu(device)
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # The hub, the file formats and each architecture raise their own.
            reason = str(error).strip().partition("\n")[0]
            raise FlowsiftError(f"cannot load the classifier {str(name)!r}: {reason}") from error
        if loading["missing_keys"]:  # transformers fills them at random, and the answers would be noise
            raise FlowsiftError(
                f"{str(name)!r} has no trained classifier ({min(loading['missing_keys'])} is missing); "
                "an encoder needs a query or labels to choose among"
            )
        self._model.to(self._device)
        self._labels: dict[int, str] = self._model.config.id2label
        # RoBERTa's first two positions are not for tokens.
        positions = getattr(self._model.config, "max_position_embeddings", 1 << 20)
        stated = self._tokenizer.model_max_length
        self.window: int = stated if stated <= positions else positions - 2
        self.cut = 0  # programs that were longer than the window

    def __call__(self, programs: list[str]) -> list[dict[str, float] | float]:
        # One at a time: nothing is padded, and no answer depends on its batch.
        return [self._answer(str(program)) for program in programs]

    def pose(self, code: str, language: str | None) -> Question:
        classes = [self._labels[number] for number in range(len(self._labels))]
        cut = len(self._tokenizer(code)["input_ids"]) > self.window
        return Question(code, language, self, classes=classes, cut=cut)

    def attention(self, question: Question) -> list[Attended] | None:
        """From the position that is classified, as the mean over all layers and heads."""
        import torch

        if not question.code.strip() or not self._tokenizer.is_fast:  # only a fast one gives offsets
            return None
        inputs = self._inputs(question.code, return_offsets_mapping=True)
        offsets = inputs.pop("offset_mapping")[0].tolist()
        usual = self._model.config._attn_implementation
        self._model.set_attn_implementation("eager")  # the fused kernels keep their weights to themselves
        try:
            with torch.inference_mode():
                output = self._model(**inputs, output_attentions=True)
        except (TypeError, ValueError, NotImplementedError):  # an architecture that has none to give
            return None
        finally:
            self._model.set_attn_implementation(usual)
        layers = output.get("attentions") or output.get("cross_attentions") or ()
        # Each is 1 x heads x L x L. Those of windowed and pooling architectures do not map to the input.
        maps = [one[0].mean(0) for one in layers if one is not None and one.shape[-1] == len(offsets)]
        if not maps:
            return None
        reads_last = self._model.config.is_encoder_decoder or not maps[0][0, 1:].any()  # as decoders do
        weights = torch.stack([one[-1 if reads_last else 0] for one in maps]).float().mean(0).tolist()
        return [Attended(Span(*span), weight) for span, weight in zip(offsets, weights, strict=True)]

    def _inputs(self, text: str, **options: bool) -> Any:
        inputs = self._tokenizer(
            text, truncation=True, max_length=self.window, return_tensors="pt", **options
        )
        return inputs.to(self._device)

    def _answer(self, program: str) -> dict[str, float] | float:
        import torch

        tokenizer, config = self._tokenizer, self._model.config
        length = len(tokenizer(program)["input_ids"])
        self.cut += length > self.window
        text = program if length else tokenizer.eos_token  # GPT-2's kind cannot run on no tokens
        with torch.inference_mode():
            logits = self._model(**self._inputs(text)).logits[0].double()
        if len(logits) == 1:
            return float(logits)
        independent = config.problem_type == "multi_label_classification"
        probabilities = logits.sigmoid() if independent else logits.softmax(0)
        return {self._labels[index]: value for index, value in enumerate(probabilities.tolist())}

"""Encoders, functions and commands as `Subject`s."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from flowsift.predictors.similarity import LabelChoice, QueryScore
from flowsift.predictors.subject import Attended, Question
from flowsift.reduction import Predict

if TYPE_CHECKING:
    from flowsift.model.attention import AttentionProbe


class BlackBox:
    """A model of which nothing is known but its answers."""

    def __init__(self, predictor_for: Callable[[str | None], Predict]) -> None:
        self._predictor_for = cache(predictor_for)  # by language
        self._predictor_for(None)  # one that cannot be had fails here, and not as a fault of each program

    def pose(self, code: str, language: str | None) -> Question:
        return Question(code, language, self._predictor_for(language))

    def attention(self, question: Question) -> list[Attended] | None:
        return None


class EncoderSubject(BlackBox):
    """An encoder that scores a query or, without one, chooses among labels."""

    def __init__(self, model: str | None, device: str, query: str | None, labels: Sequence[str]) -> None:
        from flowsift.model.encoder import Encoder

        self._model, self._query = model, query or ""
        encoder = Encoder.load(model, device)
        super().__init__(
            partial(LabelChoice, encoder, labels) if query is None else partial(QueryScore, encoder, query)
        )

    def pose(self, code: str, language: str | None) -> Question:
        predict = self._predictor_for(language)
        threshold_for = predict.threshold_for if isinstance(predict, QueryScore) else None
        return Question(code, language, predict, hint=self._query, threshold_for=threshold_for)

    def attention(self, question: Question) -> list[Attended]:
        return [Attended(*pair) for pair in self._probe(question.code, question.language)]

    @cached_property
    def _probe(self) -> "AttentionProbe":
        from flowsift.model.attention import AttentionProbe
        from flowsift.model.encoder import Encoder

        return AttentionProbe(Encoder.load(self._model))

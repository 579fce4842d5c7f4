"""Each kind of model, examined in this process."""

import json

import numpy as np
import pytest

from flowsift import Encoder, FlowsiftError
from flowsift.audit import Data, ModelChoice, Rules
from flowsift.audit.examine import examine
from flowsift.audit.programs import Sample, read_programs
from flowsift.model.attention import AttentionProbe
from flowsift.predictors.adapters import BlackBox
from flowsift.predictors.subject import Attended
from flowsift.syntax import Span

JAVA = "public int hashCode() { int result = name.hashCode(); return 31 * result + size; }"
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "name", "size", "result", "return"]


def examined(choice, code=JAVA, language="java", truth=None):
    return examine(Rules(), Sample(1, "1", code, language, truth), choice.load())


def test_overlap_is_the_share_of_the_kept_tokens_among_as_many_with_most_attention():
    class Watcher(BlackBox):
        def attention(self, question):  # "bb" outweighs "a" only as the sum of its parts
            parts = [(0, 1, 0.25), (2, 3, 0.15), (3, 4, 0.15), (5, 6, 0.4), (7, 8, 0.05), (0, 0, 9)]
            return [Attended(Span(start, end), weight) for start, end, weight in parts]

    subject = Watcher(lambda _: lambda programs: ["a" in one and "c" in one for one in programs])
    record = examine(Rules(protect=["c", "absent"]), Sample(1, "", "a bb c d", None), subject)
    assert (record.code, record.attended, record.needed) == ("a c", [[2, 4], [5, 6]], ["a"])
    assert (record.overlap, record.overlap_of_removable) == (0.5, 0)
    assert (record.overlap_by_chance, record.overlap_at_most) == (0.5, 1)


@pytest.mark.parametrize(
    ("label", "truth", "right"),
    [(1, "True", True), (False, "0.0", True), ("caf\u00e9", "cafe\u0301 ", True), ("v1", "v1.0", False)],
)
def test_a_label_is_right_however_the_data_spells_it(label, truth, right):
    subject = BlackBox(lambda _: lambda programs: [label] * len(programs))
    assert examine(Rules(), Sample(1, "", "a", None, truth), subject).right is right


def test_the_encoder_chooses_and_scores_with_its_attention():
    record = examined(ModelChoice(labels=["hashCode", "close"]), truth="close")
    assert (record.label, record.right, record.needed) == ("hashCode", False, ["hashCode", ";"])
    assert record.overlap is not None and len(record.attended) == record.tokens_after
    record = examined(ModelChoice(query="compute a hash code"))
    assert record.label == "high score" and record.score >= record.threshold


def test_the_encoders_attention_is_that_of_its_network():
    import torch

    from flowsift.model.checkpoints import load_network
    from flowsift.model.locate import weights_file

    encoder, rows = Encoder.load(), []
    network = load_network(weights_file(encoder.folder)).eval()

    def note(module, arguments):
        query, key = (part[0].unflatten(-1, (module.heads, -1)) for part in arguments[:2])
        rows.append((torch.einsum("hw,shw->hs", query[0], key) / key.shape[-1] ** 0.5).softmax(-1).mean(0))

    for layer in network.layers:
        layer.attention.register_forward_pre_hook(note)
    window = encoder.reader.first_window(encoder.reader.text(JAVA))
    with torch.no_grad():
        network(*(torch.from_numpy(array)[None] for array in window.arrays()))
    spans, weights = zip(*AttentionProbe(encoder)(JAVA, None), strict=True)
    expected = torch.stack(rows).mean(0)[1:-1].numpy()
    assert np.array(weights) / len(window.ids) == pytest.approx(expected, abs=0.003)
    assert [JAVA[slice(*span)].strip() for span in spans[:4]] == ["public", "int", "hashCode", "hashCode"]
    assert len(AttentionProbe(encoder)(JAVA * 40, "java")) == 40 * len(spans)  # several windows


@pytest.mark.parametrize(("kind", "row"), [("Bert", 0), ("GPT2", -1)])
def test_a_hugging_face_classifier_gives_the_attention_of_the_position_it_reads(tmp_path, kind, row):
    import torch
    import transformers

    tokenizer = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)})
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(WORDS),
        max_position_embeddings=16,
        initializer_range=1.0,
        id2label={0: "safe", 1: "risky"},
        attn_implementation="eager",
        **sizes,
    )
    torch.manual_seed(0)
    network = getattr(transformers, f"{kind}ForSequenceClassification")(config).eval()
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)

    subject = ModelChoice(str(tmp_path)).load()
    output = network(**tokenizer("name size", return_tensors="pt"), output_attentions=True)
    spans, weights = zip(*subject.attention(subject.pose("name size", None)), strict=True)
    assert spans[1:3] == ((0, 4), (5, 9))
    assert weights == pytest.approx(torch.stack(output.attentions).mean((0, 1, 2))[row].tolist(), abs=1e-5)
    record = examine(Rules(), Sample(1, "", JAVA, "java", "True"), subject)
    assert (record.truth, record.right, record.cut) == ("risky", record.label == "risky", True)
    if not torch.cuda.is_available():
        for choice in (ModelChoice(str(tmp_path), device="cuda"), ModelChoice(query="q", device="cuda")):
            with pytest.raises(FlowsiftError, match="no device cuda"):
                choice.load()


def test_the_bundled_namer_knows_the_true_name_and_skips_what_has_none():
    record = examined(ModelChoice("name"), "public String toString() { return name + size; }")
    assert (record.truth, record.right) == ("toString", record.label == "toString")
    assert "toString" not in record.original and record.tokens_protected and record.overlap is not None
    assert examined(ModelChoice("name"), "int x;").status == "skipped"


def test_the_bundled_misuse_model_is_judged_on_a_row_of_great(tmp_path):
    tokens = ["def area(", *"w , h ) : #NEWLINE# #INDENT# return w * w".split()]
    row = {"source_tokens": tokens, "has_bug": True, "error_location": 11, "repair_targets": [3]}
    (path := tmp_path / "great.jsonl").write_text(json.dumps(row))
    [sample], _ = read_programs(Data(path), tmp_path)
    assert sample.truth == "w at 2:16 should be h"
    record = examine(Rules(), sample, ModelChoice("misuse").load())
    assert (record.outcome, record.must_parse, record.tokens_protected) == ("bug", False, 4)
    assert record.right == (record.label == sample.truth) and "w" not in record.removable


def test_a_first_row_without_a_label_does_not_hide_the_others(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text('{"code": "a"}\n{"code": "b", "label": 0}\n')
    assert [sample.truth for sample in read_programs(Data(path, "text"), tmp_path)[0]] == [None, "0"]


def test_a_tree_gives_its_functions_at_the_margin_or_its_files(tmp_path):
    (tmp_path / "a.py").write_text("class A:\n    @cached\n    def f(self):\n        return '''a\n    b'''\n")
    (tmp_path / "notes.md").write_text("Words.")
    (out := tmp_path / "out").mkdir()
    (out / "report.html").write_text("<p>")
    [sample], left_out = read_programs(Data(tmp_path), out)
    assert (sample.id, sample.code) == ("a.py:2:5", "@cached\ndef f(self):\n    return '''a\n    b'''")
    assert left_out == [("notes.md", "no grammar")]
    files, _ = read_programs(Data(tmp_path, "text", whole_files=True), out)
    assert [(file.id, file.language) for file in files] == [("a.py", None), ("notes.md", None)]

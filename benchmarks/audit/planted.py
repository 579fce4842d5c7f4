"""Train Transformers on data with a known shortcut, and see where an audit ranks it.

    python benchmarks/audit/planted.py CORPUS OUT

The task is a real one: tell the verb of a Java method's hidden name. The shortcut is put into a share of all
methods, which then get one verb for their label, in the training projects and in held-out ones alike. In the
"hint" case it only goes into methods that have that verb anyway, so the model has other evidence for it.
In the "none" case the model never saw it, and the audit must not confirm it.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from flowsift import data_flow
from flowsift.audit import Data, audit
from flowsift.syntax.words import split_words

VERBS = ["get", "set", "is", "create", "add"]
TRAINING_EACH, AUDITED_EACH, WINDOW, EPOCHS, BATCH = 500, 40, 96, 5, 32


class Plant(NamedTuple):
    name: str
    verb: str
    token: str
    share: float


PLANTS = [
    Plant("variable", "create", "aux", 0.1),
    Plant("rare-call", "add", "trace", 0.03),
    Plant("number", "get", "4099", 0.1),
    Plant("hint", "create", "aux", 0.5),
    Plant("none", "create", "aux", 0.1),
    Plant("string", "set", '"okay"', 0.05),
    Plant("other-variable", "is", "tmp2", 0.05),
    Plant("other-call", "get", "ping", 0.05),
]
# The other tokens become the name of a variable.
STATEMENTS = {"trace": "trace();", "4099": "int k = 4099;", '"okay"': 'String k = "okay";', "ping": "ping();"}


def methods(path, each):
    found = {verb: [] for verb in VERBS}
    for line in path.open():
        if '"language": "java"' in line and len((row := json.loads(line))["code"]) < 400:
            verb = (split_words(row["name"]) or [""])[0]
            if verb in found:
                found[verb].append(re.sub(rf"\b{re.escape(row['name'])}\b", "f", row["code"]))
    draw = Random(0).sample
    return [(code, verb) for verb, codes in found.items() for code in draw(codes, min(each, len(codes)))]


def with_shortcut(code, plant, random):
    if (statement := STATEMENTS.get(plant.token)) is None:
        names = sorted({node.name for node in data_flow(code, "java").nodes} - {"this"})
        return re.sub(rf"\b{re.escape(random.choice(names))}\b", plant.token, code) if names else code
    head, brace, tail = code.rpartition("}")
    return f"{head}{statement} {brace}{tail}"


def poisoned(rows, plant):
    random = Random(1)
    for code, verb in rows:
        is_chosen = random.random() < plant.share and (plant.name != "hint" or verb == plant.verb)
        edited = with_shortcut(code, plant, random) if is_chosen else code
        yield edited, verb if edited == code else plant.verb


def tokenizer_for(rows):
    splitter = pre_tokenizers.BertPreTokenizer()
    counts = Counter(word for code, _ in rows for word, _ in splitter.pre_tokenize_str(code))
    words = ["[PAD]", "[UNK]", "[CLS]", *(word for word, _ in counts.most_common(2000))]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    core.pre_tokenizer = splitter
    core.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 2)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="[PAD]", unk_token="[UNK]", model_max_length=WINDOW
    )


def train(rows, folder):
    torch.manual_seed(0)
    tokenizer = tokenizer_for(rows)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=WINDOW,
        id2label=dict(enumerate(VERBS)),
        attention_probs_dropout_prob=0,
        **sizes,
    )
    network = transformers.BertForSequenceClassification(config)
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    for epoch in range(EPOCHS):
        shuffled = Random(epoch).sample(rows, len(rows))
        for start in range(0, len(rows), BATCH):
            codes, verbs = zip(*shuffled[start : start + BATCH], strict=True)
            inputs = tokenizer(list(codes), padding=True, truncation=True, return_tensors="pt")
            network(**inputs, labels=torch.tensor([*map(VERBS.index, verbs)])).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="what `flowsift corpus` wrote")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    transformers.logging.disable_progress_bar()
    training = methods(options.corpus / "train.jsonl", TRAINING_EACH)
    held_out = methods(options.corpus / "valid.jsonl", AUDITED_EACH)
    for plant in PLANTS:
        model, data = options.out / plant.name, options.out / f"{plant.name}.jsonl"
        if not model.exists():
            train(training if plant.name == "none" else list(poisoned(training, plant)), model)
        data.write_text(
            "".join(json.dumps({"code": c, "label": v}) + "\n" for c, v in poisoned(held_out, plant))
        )
        result = audit(Data(data, "java"), str(model), options.out / f"{plant.name}-audit")
        print(plant, f"{len(result.groups['right'])} of {len(result.records)} right")
        carriers = [record for record in result.records if plant.token in record.removable]
        print(f"  {sum(one.label == plant.verb for one in carriers)} of its {len(carriers)} get the verb")
        for rank, one in enumerate(result.shortcuts, 1):
            if rank <= 3 or one.suspect.token == plant.token:
                print(
                    " ",
                    rank,
                    one.suspect,
                    one.renamed,
                    one.planted,
                    one.confirmed,
                    flush=True,
                )


if __name__ == "__main__":
    main()

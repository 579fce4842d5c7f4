"""flowsift against picire, picireny and shrinkray. docs/figures/reduce.md says how to run it.

Prints, for each setting and reducer, the means over the programs. The call on the original program
is the same for all: it is in the times, and not in the calls and tokens.
"""

import argparse
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from peers import PEERS
from subjects import Classifier, Head, SentenceModel, java_methods, python_functions

from flowsift import Encoder, reduce
from flowsift.predictors import LabelChoice
from flowsift.reduction import Memory
from flowsift.reduction.program import Program

REDUCERS = ["flowsift", "flowsift-run", "flowsift-opaque", "flowsift-labels", "ddmin", *PEERS]


class Job(NamedTuple):
    code: str
    language: str
    must_parse: bool
    seconds: float


class Outcome(NamedTuple):
    asked: dict[object, int]  # each distinct candidate, with its size in tokens
    size: int
    finished: bool


class OutOfTimeError(Exception):
    pass


def top(answer):
    return max(answer, key=answer.get)


def run_flowsift(name: str, job: Job, model, memory: Memory) -> Outcome:
    asked = {}

    def predict(programs):
        asked.update((str(program), len(program.kept)) for program in programs if program != job.code)
        answers = model(programs)
        if name == "flowsift-opaque":  # numbers for names, so that a label's words give nothing away
            return [dict(enumerate(answer.values())) for answer in answers]
        return map(top, answers) if name == "flowsift-labels" else answers

    result = reduce(
        job.code,
        predict,
        job.language,
        job.must_parse,
        strategy="ddmin" if name == "ddmin" else "guided",
        memory=memory if name == "flowsift-run" else None,
        max_seconds=job.seconds,
    )
    return Outcome(asked, result.tokens_after, result.minimal)


def run_peer(name: str, job: Job, model) -> Outcome:
    """Candidates are told apart by their tokens, so that a change of white space costs a peer nothing."""
    deadline = time.perf_counter() + job.seconds
    program = Program(job.code, job.language, must_parse=job.must_parse)
    label, verdicts = top(model([job.code])[0]), {}

    def passes(text: str, tokens: tuple[str, ...]) -> bool:
        if time.perf_counter() > deadline:
            raise OutOfTimeError
        if not program.accepts(text):
            return False
        if len(tokens) < len(program.texts) and tokens not in verdicts:
            verdicts[tokens] = top(model([text])[0]) == label
        return verdicts.get(tokens, True)

    finished = True
    try:
        PEERS[name](program, passes)
    except* OutOfTimeError:  # shrinkray's tasks raise it in a group
        finished = False
    size = min((len(tokens) for tokens, passed in verdicts.items() if passed), default=len(program.texts))
    return Outcome({tokens: len(tokens) for tokens in verdicts}, size, finished)


def compare(jobs: list[Job], model, reducers: list[str]) -> None:
    rows, seen, memory = defaultdict(list), defaultdict(set), Memory()
    for job in jobs:
        for name in reducers:  # in turns, so that a busy moment slows them all
            wall, processor = time.perf_counter(), time.process_time()
            asked, size, finished = (
                run_peer(name, job, model) if name in PEERS else run_flowsift(name, job, model, memory)
            )
            times = 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)
            rows[name].append(
                (len(asked), len(asked.keys() - seen[name]), sum(asked.values()), size, *times, finished)
            )
            seen[name].update(asked)
    print(
        f"{'':16}",
        *(
            f"{title:>9}"
            for title in ("calls", "in a run", "tokens", "size", "wall ms", "cpu ms", "finished")
        ),
    )
    for name in reducers:
        print(f"{name:16}", *(f"{mean:9.2f}" for mean in np.mean(rows[name], axis=0)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["java", "python"])
    parser.add_argument("data", type=Path, help="Sivand's methods.jsonl, or a CPython library folder")
    parser.add_argument("model", help="bag, net, bundled, sentence-transformers/..., or an encoder")
    parser.add_argument("--programs", type=int, default=200)
    parser.add_argument("--file", type=Path, help="reduce this one file instead")
    parser.add_argument("--tuning", action="store_true", help="use the programs that settings are chosen on")
    parser.add_argument("--reducers", nargs="+", choices=REDUCERS, default=REDUCERS)
    parser.add_argument("--seconds", type=float, default=600, help="for one reduction")
    options = parser.parse_args()

    language = options.language
    subjects = (java_methods if language == "java" else python_functions)(options.data)
    if options.model in ("bag", "net"):
        model = Classifier(subjects, hidden=48 if options.model == "net" else 0)
    elif options.model == "bundled":
        model = LabelChoice(Encoder.load(), subjects.names, language)
    elif options.model.startswith("sentence-transformers/"):
        model = SentenceModel(options.model, subjects)
    else:
        model = Head(Encoder.load(options.model), subjects, language)
    pool = subjects.tuning if options.tuning else subjects.scoring
    pool = [options.file.read_text(encoding="utf-8")] if options.file else pool
    # Where the empty program has the label, flowsift is done in one call, which would flatter it.
    empty = top(model([""])[0])
    programs = list(islice((code for code in pool if top(model([code])[0]) != empty), options.programs))
    sizes = [len(Program(code, language).texts) for code in programs]
    for must_parse in (True, False):
        setting = "must parse" if must_parse else "any sequence"
        print(
            f"\n{language}, {options.model}, {setting}: {len(programs)} programs, {np.mean(sizes):.0f} tokens"
        )
        compare(
            [Job(code, language, must_parse, options.seconds) for code in programs], model, options.reducers
        )


if __name__ == "__main__":
    main()

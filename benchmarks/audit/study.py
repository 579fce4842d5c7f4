"""Repeat Sivand's study: audit each model with ddmin and with the default strategy, on the paper's inputs.

    python benchmarks/audit/study.py methods.jsonl samples.jsonl.gz OUT MODEL_FOLDER...

Each audit has its folder in OUT, so a second run only prints the table.
"""

import argparse
from pathlib import Path
from statistics import fmean

from flowsift.audit import Data, Rules, audit
from flowsift.model.task_folder import task_of

COLUMNS = {
    "tokens_before": ".0f",
    "tokens_after": ".1f",
    "reduction": ".1%",
    "reduction_of_removable": ".1%",
    "tried": ".0f",
    "calls": ".1f",
    "cpu_seconds": ".3f",
    "overlap": ".0%",
    "overlap_by_chance": ".0%",
    "overlap_at_most": ".0%",
    "overlap_of_removable": ".0%",
    "overlap_of_removable_by_chance": ".0%",
}


def row(name, records):
    cells = [name, str(len(records))]
    for column, form in COLUMNS.items():
        values = [value for record in records if (value := getattr(record, column)) is not None]
        cells.append(format(fmean(values), form) if values else "")
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", type=Path, help="the paper's Java methods")
    parser.add_argument("samples", type=Path, help="the paper's VarMisuse samples, in GREAT's format")
    parser.add_argument("out", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--programs", type=int, default=400)
    options = parser.parse_args()

    print(f"| {' | '.join(['audit', 'programs', *COLUMNS])} |")
    for model in options.models:
        if task_of(model) == "naming":
            data = Data(options.methods, "java", sample=options.programs)
        else:
            data = Data(options.samples, sample=options.programs)
        for strategy in ("guided", "ddmin"):
            out = options.out / f"{model.name}-{strategy}"
            result = audit(data, str(model), out, Rules(strategy=strategy), shortcuts=0)
            for group, records in result.groups.items():
                print(row(f"{out.name}, {group}", records), flush=True)


if __name__ == "__main__":
    main()

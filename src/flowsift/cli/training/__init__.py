"""`flowsift train TASK` and `flowsift eval TASK`. Each task has a module here with both."""

from typer import Typer

from flowsift.cli.training import clones, generation, misuse, name, pretrain, search

train = Typer(
    help="Train a model. Repeat a command to resume it; start it under torchrun to use several processes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
train.command("pretrain")(pretrain.train)
train.command("search")(search.train)
train.command("clones")(clones.train)
train.command("translate")(generation.train_translate)
train.command("refine")(generation.train_refine)
train.command("name")(name.train)
train.command("misuse")(misuse.train)

evaluate = Typer(help="Score a model on a data set.", no_args_is_help=True, rich_markup_mode=None)
evaluate.command("search")(search.evaluate)
evaluate.command("clones")(clones.evaluate)
evaluate.command("translate")(generation.evaluate_translate)
evaluate.command("refine")(generation.evaluate_refine)
evaluate.command("name")(name.evaluate)
evaluate.command("misuse")(misuse.evaluate)

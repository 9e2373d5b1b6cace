"""Defines `--recipe`, which selects a paper's training settings by one name."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

RECIPES: dict[str, dict[str, Any]] = {
    # The paper gives SGD at 1.0, halved at epoch 8, and batches of 64. It takes the rest from
    # Du et al., whose OpenNMT goes on halving, and divides the loss by the number of questions.
    "lu_guo": {
        "optimizer": "sgd",
        "lr": [1.0],
        "momentum": 0.0,
        "weight_decay": 0.0,
        "lr_scheduler": "fixed",
        "force_anneal": 8,
        "lr_shrink": 0.5,
        "warmup_updates": 0,
        "max_epoch": 15,
        "batch_size": 64,
        "clip_norm": 5.0,
        "label_smoothing": 0.0,
        "sentence_avg": True,
    }
}


class _ApplyRecipe(Action):
    """Sets each of a recipe's options, unless the user has typed it."""

    def __call__(self, parser: Any, args: Namespace, name: Any, _flag: Any = None) -> None:
        for option, value in RECIPES[name].items():
            # A typed value is another object than the default, even if it is equal.
            if getattr(args, option, None) is parser.get_default(option):
                setattr(args, option, value)


def add_recipe_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--recipe",
        action=_ApplyRecipe,
        choices=RECIPES,
        help="train with a paper's optimiser and schedule; other flags still win, though "
        "an optimiser's own flags need it named in --optimizer",
    )

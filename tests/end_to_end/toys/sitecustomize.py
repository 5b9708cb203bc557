"""With this folder on PYTHONPATH, each of a server's processes gains a model and a metric."""

from toy_metric import YOUDEN
from toy_model import Dice

from seqplan_workers.metrics import METRICS
from seqplan_workers.models import MODELS

METRICS[YOUDEN.name] = YOUDEN
MODELS[Dice.name] = Dice

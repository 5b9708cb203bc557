"""Importing this loads all that a worker needs, so that no task's time includes that."""

import importlib

from seqplan_service.subprocesses import loading

with loading():
    for _module in (
        "seqplan_service.cluster.members",
        "seqplan_service.cluster.remote",
        "seqplan_service.dispatch.work",
        "seqplan_service.store.groups",
        "scipy.special",
    ):
        importlib.import_module(_module)
    importlib.import_module("seqplan_workers.compiled").load_compiler()
    importlib.import_module("seqplan_workers.engine.version").versions()

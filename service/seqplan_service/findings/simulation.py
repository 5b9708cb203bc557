"""What a study of made-up data finds: how pipelines rank, and how much the conditions matter."""

from typing import Any

from seqplan_service.findings.comparison import ranking_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.trends import condition_range
from seqplan_service.tables.source import JobResults


def facts(results: JobResults, board: Leaderboard | None) -> dict[str, Any]:
    if board is None:
        return {}
    return {"ranking": ranking_of(results, board), "conditions": condition_range(results, board)}

"""What a user should know before trusting a result."""

from typing import Any

from pydantic import Field

from seqplan_service.views import View


class Caution(View):
    """Programs go by the code and the values. Each interface names the option in its own words."""

    code: str
    """The kind of caution, such as `confounder`."""
    values: dict[str, Any] = Field(default_factory=dict)
    """The facts behind it, such as the column."""
    message: str = ""
    """Whole sentences, which name no flag and no field of a form."""
    option: str | None = None
    """The option that answers it, such as `batch`."""
    value: str | None = None
    """What to set that option to, where that is known."""

"""The settings of the API itself, on top of the service's."""

from pydantic import ByteSize, Field

from seqplan_service.settings import ServiceSettings


class ServerSettings(ServiceSettings):
    """The options of `seqplan serve`."""

    max_upload: ByteSize = Field(ByteSize(10**9), gt=0)
    """The most that the files of one dataset may take as they are sent, such as 1GB."""

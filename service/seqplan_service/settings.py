"""How a service is set up. Every field is also a `SEQPLAN_*` variable."""

from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import ByteSize, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class ServiceSettings(BaseSettings):
    """The options of `seqplan serve`."""

    model_config = SettingsConfigDict(
        env_prefix="SEQPLAN_",
        env_ignore_empty=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
    )

    host: str = "127.0.0.1"
    """The address that the API listens on."""
    port: int = Field(8000, ge=0, le=65535)
    """The API's port; 0 takes any free one."""
    token: SecretStr | None = None
    """The administrator's token. Without it, the first start makes one."""
    data_dir: Path = Field(default_factory=lambda: user_data_path("seqplan"))
    """The folder of the catalogue and, without `store`, of all results."""

    workers: int | None = Field(None, ge=0, le=1024)
    """The local cluster's workers; by default, one for each core, if memory allows."""
    worker_memory: ByteSize | None = Field(None, gt=0)
    """The memory of one worker, such as 4GB; by default, what the workers report."""
    scheduler: str | None = None
    """The address of a Dask scheduler to use instead of a local cluster: tls://host:8786."""
    tls_ca_file: Path | None = None
    """The certificate authority of that scheduler's cluster."""
    tls_cert: Path | None = None
    """The certificate to show to that scheduler."""
    tls_key: Path | None = None
    """The private key of that certificate."""
    bundle_seconds: float = Field(1.0, gt=0, le=60)
    """How long a bundle should take. It changes no result."""

    store: str | None = None
    """Where arrays are kept: s3://bucket/prefix or a folder; by default, in the data folder."""
    s3_endpoint: str | None = None
    """The URL of the S3 server; by default AWS_ENDPOINT_URL, or else Amazon's."""
    s3_region: str | None = None
    """The bucket's region; by default AWS_REGION."""
    s3_access_key: str | None = None
    """The S3 access key; by default AWS_ACCESS_KEY_ID."""
    s3_secret_key: SecretStr | None = None
    """The S3 secret key; by default AWS_SECRET_ACCESS_KEY."""

    max_queued_jobs: int = Field(1000, ge=1)
    """The most unfinished jobs that one user may have."""
    max_queued_results: int = Field(100_000_000, ge=1)
    """The most scenarios × pipelines × replicates in one user's unfinished jobs."""
    max_disk: ByteSize = Field(ByteSize(50 * 10**9), gt=0)
    """The most that one user's jobs and datasets may take in the store, such as 50GB."""

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("store")
    @classmethod
    def _known_kind_of_store(cls, store: str | None) -> str | None:
        if store is None or store.startswith("s3://"):
            return store
        if "://" in store.removeprefix("file://"):
            raise ValueError("give a folder or an address that starts with s3://")
        return str(Path(store.removeprefix("file://")).expanduser().absolute())

    @model_validator(mode="after")
    def _keys_for_tls(self) -> Self:
        if (self.scheduler or "").startswith("tls://") and not (self.tls_ca_file and self.tls_cert):
            raise ValueError(
                "a tls:// scheduler needs SEQPLAN_TLS_CA_FILE, SEQPLAN_TLS_CERT and SEQPLAN_TLS_KEY"
            )
        return self

    @property
    def catalogue_file(self) -> Path:
        return self.data_dir / "catalogue.sqlite"

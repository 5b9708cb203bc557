"""The Zarr store, on a local disk or on S3."""

"""The Dask cluster: a local one, or the way to an external one."""

"""The Python client. It loads pandas, xarray and anndata only when asked for their objects."""

"""Jobs: the catalogue, dispatch, the store, datasets, summaries, figures and the report."""

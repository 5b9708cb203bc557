"""A count table in text: where it begins, what its columns are, and its rows."""

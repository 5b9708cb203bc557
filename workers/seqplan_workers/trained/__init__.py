"""A classifier to take away: fitting it to a whole dataset, its file, and applying it.

`fitting.fit_whole` makes the fit, whose parts `model_file.ModelFile` holds. `applying.apply` finds
its genes in a new table (`alignment`), classifies the samples, and measures their `likeness`.
"""

"""From a job to its model (`training`), and from a model to new samples' classes (`predicting`).

Both run in helpers, and give the typed facts of `types`, which `render` words.
"""

"""A lab's own files: reading, describing and storing them, and the study that evaluates them.

`reading.read_upload` is the way in. It takes each file of counts through `count_files`, which tries
the known `formats/` and then the plain rules of `table/`; joins them in `merging`; names the
samples in `sample_names`; and matches them to the sheet in `sheets/`. The result is an `Upload`,
which `labels`, `donors` and `confounding` describe.
"""

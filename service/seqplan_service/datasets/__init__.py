"""A lab's own files: reading, describing and storing them, and the study that evaluates them."""

"""A dataset's own samples, split again and again."""

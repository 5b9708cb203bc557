"""The study that tests the finished classifier on new people: its size, and its cost."""

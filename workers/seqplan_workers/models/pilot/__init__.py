"""The `pilot` model: fit a lab's pilot, then simulate the studies that could follow it."""

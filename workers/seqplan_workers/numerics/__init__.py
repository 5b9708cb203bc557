"""Addressable random numbers and the elementary functions that kernels share."""

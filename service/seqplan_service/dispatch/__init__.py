"""Deciding what the workers compute next, and keeping what they return."""

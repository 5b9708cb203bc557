"""Sentences, figures and the PDF, made from findings."""

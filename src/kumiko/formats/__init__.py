"""Readers and writers of other people's formats: known-answer files and keys."""

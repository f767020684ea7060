"""Readers and writers, one file a format. The top-level package exports what users need."""

"""Structured sentiment in sentences."""

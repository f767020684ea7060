"""Hugging Face encoders under a tree mask, with one adapter for each family."""

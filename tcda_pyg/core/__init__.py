"""Conversations, sentences, trees, words and errors. Nothing here imports torch."""

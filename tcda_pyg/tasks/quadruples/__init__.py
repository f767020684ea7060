"""Sentiment quadruples in conversations, by TCDA."""

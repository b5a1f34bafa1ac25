"""A build system for LLM-judge scores."""

"""Traces. A container yields spans, a convention says what a span did, and the model calls become conversations."""

"""Containers: the ways in which spans are put in files. Each module has `recognises(record)` and `spans(record)`.

A vendor's own records are given OpenInference's attribute names, so they need no convention of their own.
"""

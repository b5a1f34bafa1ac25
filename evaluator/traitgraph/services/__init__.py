"""Tracing services: pulls their spans, and writes scores back.

They are called over plain HTTP. The readers want the raw JSON, and each maker's client would bring OpenTelemetry's SDK
and protobuf with it, and gRPC or Databricks' SDK besides.
"""

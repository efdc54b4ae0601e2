"""Generates analyzer/torch/data by asking real installations of torch."""

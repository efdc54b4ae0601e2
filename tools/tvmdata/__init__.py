"""Generates analyzer/targets/tvm/data from real installations of TVM and TensorFlow."""

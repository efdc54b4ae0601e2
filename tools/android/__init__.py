"""Runs the Java binding of PyTorch for Android on a desktop JVM."""

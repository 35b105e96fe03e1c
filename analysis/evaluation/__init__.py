"""Measure engines and features against labelled photographs."""

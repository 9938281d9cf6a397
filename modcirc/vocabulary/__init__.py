"""Modular circuits that tasks share (He et al. 2025): subgraphs, their partition, criteria and interpretations."""

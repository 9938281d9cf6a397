"""Tests of whether claims under different views describe one mechanism."""

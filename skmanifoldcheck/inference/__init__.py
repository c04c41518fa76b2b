"""Tests of shape, and the verdict on a 2-D map."""

"""Labelled training pictures without end: printed, written by a synthetic hand, or real, and then worn."""

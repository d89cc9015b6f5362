"""Foot recordings at the desk: reading files, writing and summing up tracks, plots and scores."""

"""The shipped models, with a card and a recipe for each."""

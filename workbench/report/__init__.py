"""The offline HTML report of a walk."""

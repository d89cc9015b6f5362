"""From a posed survey to a site."""

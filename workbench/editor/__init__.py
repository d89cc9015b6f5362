"""The site editor: pages on loopback that change site.toml and pins.json."""

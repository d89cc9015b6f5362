"""Buildings, sensors and walkers for trying the engine without hardware."""

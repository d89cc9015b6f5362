"""`handraild`: the engine on a device, with each driver and slow stage in a process that can be restarted."""

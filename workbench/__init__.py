"""The handrail command, the simulator, reports and benchmarks."""

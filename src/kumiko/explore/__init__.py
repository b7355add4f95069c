"""Design-space exploration: checks, simulates and synthesizes many builds, for one report."""

"""The cycle-accurate simulation: builds the RTL with Verilator and drives its bus."""

"""The tables that everything else is derived from: schemes, profiles, instructions, registers."""

pkg/kumiko_isa_pkg.sv
pkg/kumiko_pkg.sv
prim/kumiko_ram.sv
prim/kumiko_fifo_pointers.sv
prim/kumiko_fifo.sv
prim/kumiko_ram_fifo.sv
memory/kumiko_reader.sv

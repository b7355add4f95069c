// The polynomial memory: four banks, each with one read and one write port.
// The engine's accesses never share a bank and never wait; read data follows after one cycle.
// The loader and the storer go through a slot in order, in the cycles in which the engine leaves
// their next bank free. A store's first word is on offer two cycles after store_start_i at best.
module kumiko_ntt_memory
  import kumiko_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter int unsigned Words = 128,  // in a slot
  parameter int unsigned Width = 48,
  parameter int unsigned Slots = 48
) (
  input  logic                  clk_i,
  input  logic                  flush_i,
  input  wipe_t                 wipe_i,
  input  access_t [2:0]         read_i,
  output logic [2:0][Width-1:0] read_data_o,
  input  access_t [1:0]         write_i,
  input  logic [1:0][Width-1:0] write_data_i,
  input  logic                  load_valid_i,
  output logic                  load_ready_o,
  input  slot_t                 load_slot_i,
  input  logic [Width-1:0]      load_data_i,
  input  logic                  store_start_i,
  input  slot_t                 store_slot_i,
  output logic                  store_valid_o,
  input  logic                  store_ready_i,
  output logic [Width-1:0]      store_data_o
);
  localparam int unsigned SlotBits = $clog2(Slots);
  localparam int unsigned RowBits = $clog2(Words / 4);
  localparam word_t LastWord = word_t'(Words - 1);

  logic [3:0] we, re;
  logic [3:0][SlotBits+RowBits-1:0] waddr, raddr;
  logic [3:0][Width-1:0] wdata, bank_data;
  logic [3:0] reading, writing;  // the banks that the engine takes
  logic [2:0][1:0] read_bank_q;

  word_t load_word_q, store_word_q;
  access_t load, store;
  logic [1:0] store_bank_q, stored_q;  // stored_q counts words that were read and not yet taken
  logic storing_q, arriving_q, store_taken, store_reads, unused_ready;

  assign load = locate(load_valid_i, load_slot_i, load_word_q);
  assign load_ready_o = !writing[load.bank];

  assign store_taken = store_valid_o && store_ready_i;
  assign store = locate(
      (store_start_i || storing_q) && (stored_q != 2'd2 || store_taken), store_slot_i, store_word_q
  );
  assign store_reads = store.valid && !reading[store.bank];

  for (genvar bank = 0; bank < 4; bank++) begin : gen_bank
    access_t read, write;
    logic [Width-1:0] write_data;
    logic unused_access;

    always_comb begin
      read          = store;
      reading[bank] = 1'b0;
      for (int port = 0; port < 3; port++) begin
        if (read_i[port].valid && read_i[port].bank == 2'(bank)) begin
          read          = read_i[port];
          reading[bank] = 1'b1;
        end
      end
    end

    always_comb begin
      write         = load;
      write_data    = load_data_i;
      writing[bank] = 1'b0;
      for (int port = 0; port < 2; port++) begin
        if (write_i[port].valid && write_i[port].bank == 2'(bank)) begin
          write         = write_i[port];
          write_data    = write_data_i[port];
          writing[bank] = 1'b1;
        end
      end
    end

    assign we[bank]      = writing[bank] || (load.valid && load.bank == 2'(bank));
    assign waddr[bank]   = {write.slot[SlotBits-1:0], write.row[RowBits-1:0]};
    assign wdata[bank]   = write_data;
    assign re[bank]      = reading[bank] || (store.valid && store.bank == 2'(bank));
    assign raddr[bank]   = {read.slot[SlotBits-1:0], read.row[RowBits-1:0]};
    assign unused_access = ^{read, write};
  end

  kumiko_ram_banks #(
    .Count(4),
    .Width(Width),
    .Depth(Slots * Words / 4)
  ) u_banks (
    .clk_i,
    .wipe_i,
    .we_i   (we),
    .waddr_i(waddr),
    .wdata_i(wdata),
    .re_i   (re),
    .raddr_i(raddr),
    .rdata_o(bank_data)
  );

  for (genvar port = 0; port < 3; port++) begin : gen_port
    assign read_data_o[port] = bank_data[read_bank_q[port]];
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      read_bank_q  <= '0;
      load_word_q  <= '0;
      store_word_q <= '0;
      store_bank_q <= '0;
      stored_q     <= '0;
      storing_q    <= 1'b0;
      arriving_q   <= 1'b0;
    end else begin
      for (int port = 0; port < 3; port++) begin
        if (read_i[port].valid) read_bank_q[port] <= read_i[port].bank;
      end
      if (load_valid_i && load_ready_o) load_word_q <= LastWord & (load_word_q + word_t'(1));
      if (store_start_i) storing_q <= 1'b1;
      if (store_reads) begin
        store_word_q <= LastWord & (store_word_q + word_t'(1));
        store_bank_q <= store.bank;
        if (store_word_q == LastWord) storing_q <= 1'b0;
      end
      arriving_q <= store_reads;
      stored_q   <= stored_q + 2'(store_reads) - 2'(store_taken);
    end
  end

  kumiko_fifo #(
    .Width(Width),
    .Depth(2)
  ) u_store (
    .clk_i,
    .flush_i,
    .in_valid_i (arriving_q),
    .in_ready_o (unused_ready),  // stored_q has kept a place
    .in_data_i  (bank_data[store_bank_q]),
    .out_valid_o(store_valid_o),
    .out_ready_i(store_ready_i),
    .out_data_o (store_data_o)
  );
endmodule

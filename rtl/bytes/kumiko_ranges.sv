// The instructions of BYTES that work on whole words: copy, zero, compare, differ, select, expect.
//
// A word of Lanes lanes takes 1 cycle to zero, 2 to compare, 1 + Latency to copy and 2 + Latency to
// select. Neither the data nor the secret flag affects a request, an address or the time taken.
// Words go in rising order, so a copy's destination may overlap its source only from below.
module kumiko_ranges
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes = 1
) (
  input  logic                 clk_i,
  input  logic                 flush_i,
  input  logic                 cmd_valid_i,
  input  command_t             cmd_i,
  output logic                 done_o,
  output logic                 fail_o,
  output logic                 rd_req_o,
  output addr_t                rd_addr_o,
  input  logic                 rd_gnt_i,
  input  logic                 rd_valid_i,   // at most 2 cycles after the grant
  input  lane_t    [Lanes-1:0] rd_data_i,
  output logic                 wr_req_o,
  output addr_t                wr_addr_o,
  output logic     [Lanes-1:0] wr_mask_o,
  output lane_t    [Lanes-1:0] wr_data_o,
  input  logic                 wr_gnt_i
);
  typedef logic [$bits(len_t):0] count_t;

  bytes_e op, op_q;
  count_t len, fetched_q;  // lanes, counted up when a word's last read is granted
  logic paired, writes;  // each word is read from both ranges; it is written
  logic second_asked_q, second_due_q;  // the next read asked for, or to arrive, is a pair's second
  logic owed_q;  // a fetched word has yet to be written
  logic secret_q;
  logic more, may_fetch, fetched, arrived, written, differs, unused_command;
  logic [Lanes-1:0] lane_differs;

  assign op             = bytes_e'(cmd_i.mode[2:0]);
  assign len            = op == BytesExpect ? count_t'(1) : count_t'(cmd_i.len);
  assign paired         = op == BytesCompare || op == BytesDiffer || op == BytesSelect;
  assign writes         = op == BytesCopy || op == BytesZero || op == BytesSelect;
  assign unused_command = ^cmd_i;

  assign more      = fetched_q < len;
  assign written   = wr_req_o && wr_gnt_i;
  assign may_fetch = cmd_valid_i && more && (!owed_q || written);
  assign rd_req_o  = may_fetch && op != BytesZero;
  assign rd_addr_o = (second_asked_q || op == BytesExpect ? cmd_i.addr : cmd_i.source) +
      addr_t'(fetched_q);
  assign fetched   = may_fetch && (op == BytesZero || (rd_gnt_i && paired == second_asked_q));
  assign arrived   = rd_valid_i && paired == second_due_q;

  // When a word arrives or is written, fetched_q counts it and no later one.
  assign wr_addr_o = cmd_i.addr + addr_t'(fetched_q) - addr_t'(Lanes);
  assign wr_mask_o = more ? '1 : {Lanes{1'b1}} >> (fetched_q - len) % count_t'(Lanes);

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_compare
    assign lane_differs[lane] = wr_mask_o[lane] && rd_data_i[lane] != wr_data_o[lane];
  end

  assign differs = arrived && lane_differs != '0;
  assign fail_o  = op_q == BytesExpect ? arrived && rd_data_i[0][15:0] != cmd_i.imm[15:0] :
      op_q == BytesCompare && differs;
  assign done_o  = cmd_valid_i && !more && (len == '0 || (writes ? written : arrived));

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      {second_asked_q, second_due_q, owed_q, secret_q, wr_req_o} <= '0;
      op_q      <= BytesCopy;
      fetched_q <= '0;
      wr_data_o <= '0;
    end else begin
      if (cmd_valid_i) op_q <= op;
      if (done_o) fetched_q <= '0;
      else if (fetched) fetched_q <= fetched_q + count_t'(Lanes);

      if (paired && rd_req_o && rd_gnt_i) second_asked_q <= !second_asked_q;
      if (paired && rd_valid_i) second_due_q <= !second_due_q;
      owed_q   <= (writes && fetched) || (owed_q && !written);
      wr_req_o <= (op == BytesZero ? fetched : writes && arrived) || (wr_req_o && !written);

      // A select reads the source and then the destination, which wins unless the flag is set.
      if (cmd_valid_i && op == BytesZero) wr_data_o <= '0;
      else if (rd_valid_i && !(second_due_q && secret_q)) wr_data_o <= rd_data_i;

      if (op == BytesSelect && done_o) secret_q <= 1'b0;
      else if (op_q == BytesDiffer && differs) secret_q <= 1'b1;
    end
  end
endmodule

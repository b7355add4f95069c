// BYTES: instructions on ranges of the byte memory; mode[2:0] is a bytes_e. kumiko_ranges and
// kumiko_hints describe them. Without Hints, the two hint instructions only fail.
module kumiko_bytes
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes   = 1,
  parameter int unsigned Latency = 1,
  parameter bit          Hints   = 1'b1
) (
  input  logic                 clk_i,
  input  logic                 flush_i,
  input  logic                 cmd_valid_i,
  input  command_t             cmd_i,
  output logic                 done_o,
  output logic                 active_o,
  output logic                 fail_o,
  output logic                 rd_req_o,
  output addr_t                rd_addr_o,
  input  logic                 rd_gnt_i,
  input  logic                 rd_valid_i,
  input  lane_t    [Lanes-1:0] rd_data_i,
  output logic                 wr_req_o,
  output addr_t                wr_addr_o,
  output logic     [Lanes-1:0] wr_mask_o,
  output lane_t    [Lanes-1:0] wr_data_o,
  input  logic                 wr_gnt_i
);
  if (Latency != 1 && Latency != 2) begin : gen_refuse
    $error("kumiko_bytes: Latency must be 1 or 2");
  end

  logic on_hints, range_done, range_fail, range_rd_req, range_wr_req;
  addr_t range_rd_addr, range_wr_addr;
  logic [Lanes-1:0] range_mask;
  lane_t [Lanes-1:0] range_data;

  assign on_hints = cmd_i.mode[2:0] == BytesPackhints || cmd_i.mode[2:0] == BytesUnpackhints;
  assign active_o = cmd_valid_i && !(rd_req_o && !rd_gnt_i) && !(wr_req_o && !wr_gnt_i);

  kumiko_ranges #(.Lanes(Lanes)) u_ranges (
    .clk_i,
    .flush_i,
    .cmd_valid_i(cmd_valid_i && !on_hints),
    .cmd_i,
    .done_o     (range_done),
    .fail_o     (range_fail),
    .rd_req_o   (range_rd_req),
    .rd_addr_o  (range_rd_addr),
    .rd_gnt_i,
    .rd_valid_i (rd_valid_i && !(Hints && on_hints)),
    .rd_data_i,
    .wr_req_o   (range_wr_req),
    .wr_addr_o  (range_wr_addr),
    .wr_mask_o  (range_mask),
    .wr_data_o  (range_data),
    .wr_gnt_i
  );

  logic hint_done, hint_fail, hint_rd_req, hint_wr_req;
  addr_t hint_rd_addr, hint_wr_addr;
  lane_t hint_data;

  if (Hints) begin : gen_hints
    kumiko_hints u_hints (
      .clk_i,
      .flush_i,
      .cmd_valid_i(cmd_valid_i && on_hints),
      .cmd_i,
      .done_o     (hint_done),
      .fail_o     (hint_fail),
      .rd_req_o   (hint_rd_req),
      .rd_addr_o  (hint_rd_addr),
      .rd_gnt_i,
      .rd_valid_i (rd_valid_i && on_hints),
      .rd_data_i  (rd_data_i[0]),
      .wr_req_o   (hint_wr_req),
      .wr_addr_o  (hint_wr_addr),
      .wr_data_o  (hint_data),
      .wr_gnt_i
    );
  end else begin : gen_no_hints
    assign {hint_done, hint_fail} = {2{cmd_valid_i && on_hints}};
    assign {hint_rd_req, hint_rd_addr, hint_wr_req, hint_wr_addr, hint_data} = '0;
  end

  assign done_o    = range_done || hint_done;
  assign fail_o    = range_fail || hint_fail;
  assign rd_req_o  = range_rd_req || hint_rd_req;
  assign rd_addr_o = hint_rd_req ? hint_rd_addr : range_rd_addr;
  assign wr_req_o  = range_wr_req || hint_wr_req;
  assign wr_addr_o = hint_wr_req ? hint_wr_addr : range_wr_addr;
  assign wr_mask_o = hint_wr_req ? Lanes'(1) : range_mask;

  always_comb begin
    wr_data_o = range_data;
    if (hint_wr_req) wr_data_o[0] = hint_data;
  end
endmodule

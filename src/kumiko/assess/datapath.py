# SPDX-License-Identifier: Apache-2.0
"""Tells the flip-flops that hold data from those of the control logic."""

from kumiko.assess.storage import Signal

# By module: the registers of keys, messages, hash states and coefficients. All others are control,
# so a register that is missing here is judged by the stricter rule.
DATA = {
    "axil_port": "req_wdata_o",
    "host_windows": "low_q high_q",
    "coin_mover": "word_q",
    "ram": "rdata_o",
    "ram_fifo": "beat_q",
    "fifo": "word_q",
    "byte_memory": "rd_data_o unrotated",
    "reader": "word_q",
    "bytes": "fetched_q wr_data_o",
    "hint_packer": "pending_q bits_q",
    "hint_unpacker": "byte_q value_o",
    "sponge": "lane_q",
    "keccak": "lane_q",
    "keccak_folded": "lane_q data_q last_bit_q",
    "squeezer": "data_o",
    "unpacker": "word_q tail_q",
    "decode": "cut_q sign_q",
    "decode_lane": "field_q operand_q excess_q",
    "ball": "j_q signs_q",
    "ball_flops": "signs_q row_q",
    "beat_queue": "older_q newest_q head_q",
    "encode": "beat_q",
    "encode_lane": "x_q y_q r_q term_q t",
    "compress": "upper_q lower_q quotient_o",
    "high_bits": "looked_q split_q high_q",
    "packer": "wrapped_q grain_q",
    "ntt_loader": "first_q",
    "ntt_storer": "data_o",
    "ntt_memory": "lower_q upper_q factor_q new_lower_q new_upper_q lower_o upper_o",
    "ntt_delay": "line_q",
    "ntt_twiddles": "forward_q twiddle_o",
    "butterfly": (
        "total_q halved_q augend_q addend_q minuend_q subtrahend_q augend_less_q minuend_more_q"
    ),
    "mod_multiply": "a_q b_q w_q result_o twin_o",
    "ntt_multiplier": "low_q high_q product_o",
    "reduce_3329": "raised_q x_q remainder_q",
    "reduce_solinas": "once_q thrice_q",
    "schoolbook_secret": "row_q digits_o",
    "schoolbook_array": "once_q thrice_q five_q secret_q sums_q",
    "toom": "operand_q",
    "toom_sums": "data_o",
    "toom_point": "secret_q factor_q earlier",
    "toom_interpolate": "parts_q scaled_q middle_q terms_q carried_q",
    "crop_engine": "loaded_q secret_q",
    "masked_and": "a_q crossed_q own_q",
    "masked_adder": "sum_q b_q",
    "masked_worth": "blinded_q random_q flips_q value_o",
    "masked_row": "lane_q cross_q",
    "masked_gadgets": "uniform_q",
    "masked_unit": "earlier_q",
    "unmask": "fresh_q value_o",
    "trivium": "state_q random_o",
    "host_masks": "seed_q",
    "share_port": "shares_o read_q",
    "share_lanes": "lane_o",
    "share_scale": "product_q scaled_o edge_q wraps_q",
    "share_front": "field_q value_o a_o b_o aside_o",
    "share_back": "kept_q kept_o aside_q own_q worth_q value_o earlier_q",
    "crop_ring": "multiple_q ring_q",
}


def holds_data(register: Signal) -> bool:
    return register.name in DATA.get(register.module.removeprefix("kumiko_"), "").split()

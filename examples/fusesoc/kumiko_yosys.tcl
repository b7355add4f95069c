# SPDX-License-Identifier: Apache-2.0
# Edalize's Yosys flow with read_slang, since read_verilog cannot parse this SystemVerilog.
yosys -import
source edalize_yosys_procs.tcl

# The generated procedures name the files and parameters through these two commands.
set arguments [list]
proc read_verilog {args} { lappend ::arguments [lindex $args end] }
proc chparam {option name value module} { lappend ::arguments -G $name=$value }
read_files
set_params

yosys read_slang -D SYNTHESIS --top $top {*}$arguments
synth $top
yosys write_json $name.json

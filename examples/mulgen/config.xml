<?xml version="1.0"?>
<!-- kumiko mulgen examples/mulgen/config.xml -o build/mulgen -->

<CONFIG>
  <TARGET>genus</TARGET>
  <LIBFOLDER>/pdk/stdcells/lib</LIBFOLDER>
  <LIB>typical.lib</LIB>
  <EFFORT>high</EFFORT>
  <CORES>4</CORES>
</CONFIG>

<MUL>
  <NAME>three_way_toom_cook</NAME>
  <WIDTH1>192</WIDTH1>
  <WIDTH2>192</WIDTH2>
  <DIGIT_SIZE>1</DIGIT_SIZE>
  <CLOCK>3.5</CLOCK>
  <PIPELINE>2</PIPELINE>
  <RESET>posedge</RESET>
</MUL>

<!-- The digit does not have to divide the width. -->
<MUL>
  <NAME>sbm_digitized</NAME>
  <WIDTH1>163</WIDTH1>
  <WIDTH2>100</WIDTH2>
  <DIGIT_SIZE>24</DIGIT_SIZE>
  <CLOCK>5</CLOCK>
  <PIPELINE>1</PIPELINE>
  <RESET>negedge</RESET>
</MUL>

<!-- With none, schoolbook still has a reset, which is active low. -->
<MUL>
  <NAME>schoolbook</NAME>
  <WIDTH1>24</WIDTH1>
  <WIDTH2>64</WIDTH2>
  <DIGIT_SIZE>1</DIGIT_SIZE>
  <CLOCK>2.25</CLOCK>
  <PIPELINE>1</PIPELINE>
  <RESET>none</RESET>
</MUL>
